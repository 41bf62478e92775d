/// \file
/// What Arkouda's groups have in common.
#pragma once

#include "conventions/common.hpp"

namespace cistern::conventions {

/// The values of the attribute `ObjType`.
enum class ObjectType : std::uint8_t { array = 1, strings = 2, ragged = 3 };

/// As in "a ragged array".
[[nodiscard]] const char* describe(ObjectType type);

void mark(Writer& writer, std::string_view path, ObjectType type);

/// For limbs, offsets and the bytes of strings, which are stored as they are: these options without
/// those that change values.
[[nodiscard]] DatasetOptions for_structure(DatasetOptions options);

/// Collective. Starts the group `name` afresh, and tallies `value`.
[[nodiscard]] Tally begin_group(Writer& writer, std::string_view name, ObjectType type,
                                const DatasetOptions& options, std::uint64_t value);

/// Checks that `name` is a group of this type, with this member. Old files have no `ObjType`.
/// \throws NotFoundError, MismatchError
void expect_group(const Reader& reader, std::string_view name, ObjectType type,
                  std::string_view member);

}  // namespace cistern::conventions

/// \file
/// Elements that point to something else in the file (specification IV.B and appendix D).
#pragma once

#include "format/decode/datatype.hpp"
#include "format/decode/file.hpp"

#include <optional>

namespace cistern::format::decode {

/// The characters of a variable string, or the stored elements of a sequence.
/// \pre `type` is of one of those classes.
[[nodiscard]] Piece variable_length_value(const File& file, const Datatype& type, ByteSpan element);

/// The address that an object reference leads to. Nothing for a null reference, one into another
/// file, or one to a region or an attribute.
/// \pre `type` is a reference.
[[nodiscard]] std::optional<std::uint64_t> referenced_object(const File& file, const Datatype& type,
                                                             ByteSpan element);

}  // namespace cistern::format::decode

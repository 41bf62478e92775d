/// \file
/// Paths within a file, and finding the object that a user means.
#pragma once

#include "conventions/description/attributes.hpp"

#include "input.hpp"

#include <span>

namespace cistern::program {

/// `a/b` for `a/b/c`, and `""` for `a`.
[[nodiscard]] std::string parent_of(const std::string& path);
/// `c` for `a/b/c`.
[[nodiscard]] std::string leaf_of(const std::string& path);
using description::joined_path;
/// The inverse of `joined_path`.
[[nodiscard]] std::string relative_to(const std::string& group, const std::string& path);
/// Without empty or `.` parts, as a `Reader` lists it.
[[nodiscard]] std::string normal_name(std::string_view name);

/// Those of the `sorted` paths that lie below `group`.
[[nodiscard]] std::span<const std::string> below(std::span<const std::string> sorted,
                                                 const std::string& group);

/// \throws NotFoundError, which suggests the nearest of the `known` names.
[[noreturn]] void fail_unknown(std::string_view kind, const std::string& name,
                               const std::filesystem::path& file,
                               std::span<const std::string> known);

/// A dataset or a group.
struct Object {
    Snapshot snapshot;
    Reader reader;
    std::string name;
};

/// Looks within the snapshot, then from the root of its file. \throws NotFoundError
[[nodiscard]] Object find_object(const Snapshot& snapshot, const std::string& name);

[[nodiscard]] bool has_attribute(const Reader& reader, const std::string& path,
                                 std::string_view name);

}  // namespace cistern::program

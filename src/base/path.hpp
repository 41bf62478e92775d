/// \file
/// Names of datasets, groups and attributes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cistern {

/// Where a path starts. The stated limits are those within an iteration. From a file's root there
/// is room for `data/<id>/` before such a path, and for the number of a subfile's part after it.
enum class PathStart { iteration, file };

[[nodiscard]] std::size_t most_levels(PathStart start) noexcept;

/// The one spelling of a path: no empty or `.` parts, so no slash at either end. The start itself
/// is `""`.
/// \throws UsageError for `..`, a zero byte, or a path beyond the limits.
[[nodiscard]] std::string normal_path(std::string_view path, PathStart from = PathStart::iteration);

/// \throws UsageError for an empty name, a zero byte, or a name beyond the limits.
void validate_attribute_name(std::string_view name);

/// Whether `path` is `ancestor` or lies below it.
[[nodiscard]] bool is_within(std::string_view path, std::string_view ancestor);

}  // namespace cistern

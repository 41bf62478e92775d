/// \file
/// Names of datasets, groups and attributes.
#pragma once

#include <string>
#include <string_view>

namespace cistern {

/// The one spelling of a path within an iteration: no empty or `.` parts, so no slash at either
/// end. The iteration itself is `""`.
/// \throws UsageError for `..`, a zero byte, or a path beyond the limits.
[[nodiscard]] std::string normal_path(std::string_view path);

/// \throws UsageError for an empty name, a zero byte, or a name beyond the limits.
void validate_attribute_name(std::string_view name);

/// Whether `path` is `ancestor` or lies below it.
[[nodiscard]] bool is_within(std::string_view path, std::string_view ancestor);

}  // namespace cistern

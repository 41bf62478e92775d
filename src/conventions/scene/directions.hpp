/// \file
/// What the name of an axis, or the attributes of a coordinate, say about it.
#pragma once

#include <cistern/detail/description.hpp>

namespace cistern::description {

/// 0 for X, 1 for Y and 2 for Z; nothing if it is unknown.
using Direction = std::optional<std::size_t>;

/// As for `x`, `xc`, `y_face`, `lat` or `level`.
[[nodiscard]] Direction direction_of(std::string_view name);

/// By CF's attributes `axis`, `units` and `positive`, or else by its name.
[[nodiscard]] Direction direction_of(const Variable& coordinate);

/// Whether an axis of this name runs through space, in a direction that is known or not.
[[nodiscard]] bool names_space(std::string_view name);

/// Whether it counts the components of a vector, as `component` or `xyz` does.
[[nodiscard]] bool names_components(std::string_view name);

}  // namespace cistern::description

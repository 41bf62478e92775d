/// \file
/// One type for what several iterations store.
#pragma once

#include <cistern/data.hpp>

#include <functional>
#include <optional>

namespace cistern::stack {

/// Whether it, or any part of it, is of that kind.
[[nodiscard]] bool has_part(const Type& type, Type::Kind kind);

/// The type that holds the values of both, with integers for enumerations. Nothing if none does.
/// With `takes_nan`, each number in it is of floating point.
[[nodiscard]] std::optional<Type> common_type(const Type& left, const Type& right,
                                              bool takes_nan = false);

/// Calls `visit` for each number, truth value and text in an element of `from`, and for its place
/// in an element of `to`. \pre `to` is a common type of `from`.
void for_each_part(const Type& from, const Type& to,
                   const std::function<void(const Field& from, const Field& to)>& visit);

/// \pre As above, or both are numbers. \throws MismatchError for a number that does not fit.
[[nodiscard]] Value converted(const Value& value, const Type& to);

/// An element with NaN for each floating-point number in it, and zeros for the rest.
[[nodiscard]] std::vector<std::byte> nan_of(const Type& type);

}  // namespace cistern::stack

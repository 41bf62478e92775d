/// \file
/// Dataspaces and selections.
#pragma once

#include "hdf5/handle.hpp"

#include <cistern/shape.hpp>

#include <array>

namespace cistern::h5 {

using Extents = std::array<hsize_t, Shape::max_axes>;
[[nodiscard]] Extents to_extents(const Shape& shape);

/// Scalar for a shape without axes. `unlimited` applies to every axis.
[[nodiscard]] Space make_space(const Shape& shape, bool unlimited = false);

/// No axes for a scalar dataspace, `{0}` for a null one.
[[nodiscard]] Shape shape_of(hid_t space);

/// Selects `box`, or nothing if it is empty.
void select(hid_t space, const Box& box);

}  // namespace cistern::h5

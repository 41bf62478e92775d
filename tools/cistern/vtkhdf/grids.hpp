/// \file
/// Each kind of grid in the form that VTK reads. All of these throw `IoError`, and what reading the
/// snapshot throws.
#pragma once

#include "vtkhdf/partitions.hpp"

namespace cistern::program {

/// A uniform grid as `ImageData`.
void add_image(ArrayWriter& arrays, const Grid& grid);

/// The same for ParaView 5.11, which cannot turn an image, and crashes on one with a single point
/// along Y or Z. There it gets a second layer, with the same values. \pre It is rectilinear.
void add_thick_image(ArrayWriter& arrays, const Grid& grid);

/// Any other structured grid, as a `StructuredGrid` of VTKHDF 2.7 or, with `as_lists` and if
/// VTK can read it so, as a `RectilinearGrid`. \pre It is rectilinear if `as_lists`.
void add_structured(ArrayWriter& arrays, const Grid& grid, bool as_lists);

void add_amr(ArrayWriter& arrays, const Grid& grid);

/// An `UnstructuredGrid`. Empty partitions come last.
void add_unstructured(ArrayWriter& arrays, const std::vector<Partition>& partitions);

}  // namespace cistern::program

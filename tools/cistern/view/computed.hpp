/// \file
/// Arrays that a viewer needs and that the run does not store as they are.
#pragma once

#include "view/index_file.hpp"
#include "view/timeline.hpp"

namespace cistern::program {

/// Where such arrays have been written, by a key that tells their values. So one that stays the
/// same is written once for the whole run.
using ComputedArrays = std::map<std::string, Stored>;

/// The key of a quantity on a grid of this shape. It reads the datasets that are part of it.
[[nodiscard]] std::string key_of(const Reader& reader, const Quantity& quantity, const Shape& grid);

/// The same for the cells of an unstructured mesh.
[[nodiscard]] std::string key_of_cells(const Reader& reader, const std::string& mesh);

/// Writes a row of `double` for each point.
Stored add_computed(IndexFile& file, const std::string& path, const Reader& reader,
                    const Quantity& quantity, const Shape& grid);

/// `shape` with one more axis, unless `width` is 1.
[[nodiscard]] Shape with_width(const Shape& shape, std::uint64_t width);

/// The grid of one axis of a rectilinear one, along X (0), Y or Z.
[[nodiscard]] Shape line_along(const Grid& grid, std::size_t direction);

}  // namespace cistern::program

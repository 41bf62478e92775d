/// \file
/// What makes a list of cells valid.
#pragma once

#include <cistern/unstructured.hpp>

namespace cistern::mesh {

/// The datasets of a mesh whose coordinates have been given one axis at a time.
inline constexpr std::array axis_names = {"x", "y", "z"};

/// \throws UsageError, naming the first bad cell, unless the offsets fit the other two lists, each
/// cell has as many nodes as its type needs, and each id is below `node_count`.
void check_cells(const Cells& cells, std::uint64_t node_count);

}  // namespace cistern::mesh

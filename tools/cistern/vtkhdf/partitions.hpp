/// \file
/// The parts of an `UnstructuredGrid`, which the ranks of a parallel viewer share among them.
#pragma once

#include "vtkhdf/arrays.hpp"

namespace cistern::program {

/// Its cells number its own points from 0.
struct Partition {
    const Grid* grid = nullptr;
    std::vector<RowRange> points = {};  ///< Of the grid, ascending.
    RowRange cells = {};
    /// \name VTK's lists. An empty partition has none.
    /// \{
    std::optional<Stored> types = {};
    std::optional<Stored> offsets = {};
    std::optional<Stored> connectivity = {};
    /// \}
};

/// The number of partitions that suits a species or a mesh. A mesh gets fewer if its nodes are
/// numbered so that each partition would have to read most of them.
[[nodiscard]] std::size_t usual_partitions(const Reader& reader, const Grid& grid);

/// Divides grids. What it has learnt of a mesh, it keeps for as long as the cells stay the same.
class Partitioner {
public:
    /// Particles and meshes get `count` partitions, and other grids one for each block.
    /// \throws FormatError for cells that name no node.
    [[nodiscard]] std::vector<Partition> divide(ArrayWriter& arrays, const Grid& grid,
                                                std::size_t count);

private:
    [[nodiscard]] std::vector<Partition> divide_mesh(ArrayWriter& arrays, const Grid& mesh,
                                                     std::size_t count);

    std::string cells_key_;
    std::vector<std::vector<RowRange>> nodes_;  ///< Of each partition of those cells.
};

}  // namespace cistern::program

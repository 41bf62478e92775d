/// \file
/// The parts of an `UnstructuredGrid`, which the ranks of a parallel viewer share among them.
#pragma once

#include "vtkhdf/arrays.hpp"

namespace cistern::program {

/// Some points or cells of a grid. Of a structured one, it is all of them.
struct Stretch {
    const Grid* grid;
    RowRange rows;
};

/// Its cells number its own points from 0.
struct Partition {
    std::vector<Stretch> points = {};
    std::vector<Stretch> cells = {};
    /// \name VTK's lists. An empty partition has none.
    /// \{
    std::optional<Stored> types = {};
    std::optional<Stored> offsets = {};
    std::optional<Stored> connectivity = {};
    /// \}
};

/// Of all its blocks, if it has any.
[[nodiscard]] std::uint64_t count_cells(const Grid& grid);

/// The number of partitions that suits a grid, up to `most`. A mesh gets fewer if its nodes are
/// numbered so that each partition would have to read most of them.
[[nodiscard]] std::size_t usual_partitions(const Reader& reader, const Grid& grid,
                                           std::size_t most);

/// Divides grids. What it has learnt of a mesh, it keeps for as long as the cells stay the same.
class Partitioner {
public:
    /// Gives `count` partitions. A block is not divided, so the last ones may be empty.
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

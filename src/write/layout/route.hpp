/// \file
/// Who writes which part of a dataset. Data is moved in cells: chunks, or slabs of a dataset that
/// has none. A rank writes its piece of a cell itself if that makes long runs in the file. If not,
/// or if the cell is filtered, one owner puts the pieces together.
#pragma once

#include "write/layout/arrange.hpp"
#include "write/layout/chunk_table.hpp"

#include <memory>

namespace cistern::layout {

/// The part of a block that lies in one cell.
struct Piece {
    int rank = 0;
    std::size_t block = 0;  ///< In the decomposition.
    Box box;
};

/// One rank's concern with one cell.
struct Task {
    std::uint64_t cell = 0;  ///< Its number in C order.
    Shape origin;            ///< Of the cell.
    Box bounds;              ///< Of all ranks' pieces if it is assembled; else of this rank's.
    bool assembled = false;
    bool covered = false;  ///< The pieces fill all of the cell that lies within the dataset.
    int owner = 0;         ///< Who assembles it.
    /// For the owner of an assembled cell, all ranks' pieces in rank order; else this rank's.
    std::vector<Piece> pieces;
    /// Of a filtered cell: its place among the cells that its owner's blocks touch, block after
    /// block. Every rank with a piece in it works out the same number.
    std::uint64_t position = 0;
};

struct Cells {
    Shape shape;
    std::size_t element_bytes = 1;
    bool filtered = false;

    friend bool operator==(const Cells&, const Cells&) = default;
};

struct Route {
    std::vector<Task> tasks;  ///< For the cells that this rank's blocks touch, ascending.
    /// The most cells that one rank's blocks touch, counted block by block. The same on all ranks.
    std::uint64_t most_cells = 0;
    /// Set once the cells have been stored as unfiltered chunks of a new file.
    std::shared_ptr<const ChunkTable> chunk_table = {};
};

/// All ranks reach the same decisions, each in a time that grows with its own cells and with the
/// number of blocks.
[[nodiscard]] Route route(const Decomposition& decomposition, const Cells& cells, int rank);

}  // namespace cistern::layout

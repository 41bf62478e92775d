/// \file
/// Who writes which part of a dataset. Data is moved in cells: chunks, or slabs of a dataset that
/// has none. A rank writes its piece of a cell itself if that makes long runs in the file. If not,
/// or if the cell is filtered, one owner puts the pieces together.
#pragma once

#include "layout/arrange.hpp"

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
};

struct Cells {
    Shape shape;
    std::size_t element_bytes = 1;
    bool filtered = false;
};

/// The cells that a rank's blocks touch, ascending. All ranks reach the same decisions, each in a
/// time that grows with its own cells and at most once with the number of blocks.
[[nodiscard]] std::vector<Task> route(const Decomposition& decomposition, const Cells& cells,
                                      int rank);

}  // namespace cistern::layout

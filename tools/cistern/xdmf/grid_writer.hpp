/// \file
/// One grid as XDMF.
#pragma once

#include "xdmf/items.hpp"

namespace cistern::program {

/// Whether ParaView and VisIt will give the grid the same coordinates.
[[nodiscard]] bool is_placed_alike(const Grid& grid);

/// Adds a grid to `parent`, with its points and its quantities. Blocks make a collection.
/// \throws MismatchError for cells that XDMF lacks, IoError, and what reading throws.
void write_grid(Document& document, Node parent, const Piece& piece);

}  // namespace cistern::program

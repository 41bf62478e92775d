/// \file
/// The cells of unstructured meshes in XDMF.
#pragma once

#include "xdmf/items.hpp"

namespace cistern::program {

/// Adds the cells of a mesh to its grid. XDMF reads cells of one type from the mesh's own
/// connectivity. Mixed ones it needs in a single list of types and nodes, which becomes a side
/// array. \throws MismatchError for a cell type that XDMF lacks, IoError, and what reading throws.
void add_cells(Document& document, Node grid, const Snapshot& snapshot, const Reader& reader,
               const std::string& mesh);

}  // namespace cistern::program

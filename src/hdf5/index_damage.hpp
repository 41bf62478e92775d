/// \file
/// Telling damage to a chunk index from another program's changes.
#pragma once

#include "hdf5/chunk_tree.hpp"

namespace cistern::h5 {

/// Reads all of the index of a dataset with this `shape` and this many `filters`.
///
/// An index differs from its record after h5py has written to the dataset or resized it, and after
/// h5repack has copied it. That passes. But libhdf5 leaves a well-formed tree, clears the entries
/// that it removes, and changes no chunk's position or filter mask by itself.
/// \throws FormatError for a difference that libhdf5 does not make.
void check_for_damage(const ChunkTree& tree, const codec::ChunkRecord& record, const Shape& shape,
                      std::size_t filters);

}  // namespace cistern::h5

/// \file
/// Choosing a chunk shape under which each rank's block is a few long runs of the file.
#pragma once

#include "write/layout/arrange.hpp"

namespace cistern::layout {

struct ChunkNeeds {
    std::size_t element_bytes = 1;
    bool filtered = false;
    bool resizable = false;
    /// Parallel HDF5 allocates every chunk on every rank, and writes one that overhangs the
    /// dataset row by row. So it needs few chunks, and none that overhangs but along axis 0.
    bool for_parallel_hdf5 = false;
    /// Where nodes meet in a contiguous dataset, one must send part of a stripe to the other. A
    /// dataset below this size is cut into chunks instead, which each node stores by itself.
    std::uint64_t least_contiguous_bytes = 0;

    friend auto operator<=>(const ChunkNeeds&, const ChunkNeeds&) = default;
};

/// The chunk shape for a new dataset, or no axes if it is best stored contiguously. The
/// decomposition may have no blocks.
[[nodiscard]] Shape choose_chunks(const Decomposition& decomposition, const ChunkNeeds& needs);

/// The unit in which a dataset's data is moved: its chunk, or a slab of a contiguous dataset.
[[nodiscard]] Shape cell_shape(const Shape& shape, const Shape& chunk, std::size_t element_bytes);

}  // namespace cistern::layout

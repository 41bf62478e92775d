/// \file
/// The order of a dataset's unfiltered chunks in the file.
///
/// Each node stores its chunks side by side, rank after rank. That order depends only on the
/// decomposition, so it is worked out once. A dataset's addresses then follow from the `Places`
/// that each node gets for it.
#pragma once

#include "write/layout/node_map.hpp"

#include <cstdint>

namespace cistern::layout {

/// A chunk's position among those of one node.
struct ChunkSlot {
    std::uint32_t node = 0;
    std::uint32_t index = 0;
};

struct ChunkTable {
    struct Entry {
        std::uint64_t cell;
        ChunkSlot slot;
    };

    std::vector<std::uint64_t> counts;  ///< Of the chunks of each node.
    std::vector<ChunkSlot> own;         ///< Of the chunks that this rank writes into, ascending.
    std::vector<Entry> all;             ///< On rank 0 only, ascending.

    /// Rank 0's part. `cells` has the chunks that each rank writes into, rank after rank, and
    /// `cells_per_rank` says how many those are. Fills in `counts`, `all`, and a slot for each
    /// of the `cells`. A chunk with several writers lies with the lowest one's.
    void assign(const NodeMap& nodes, std::span<const std::uint64_t> cells,
                std::span<const std::uint64_t> cells_per_rank, std::span<ChunkSlot> slots);
};

}  // namespace cistern::layout

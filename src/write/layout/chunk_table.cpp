#include "write/layout/chunk_table.hpp"

#include <algorithm>
#include <numeric>

namespace cistern::layout {

void ChunkTable::assign(const NodeMap& nodes, std::span<const std::uint64_t> cells,
                        std::span<const std::uint64_t> cells_per_rank, std::span<ChunkSlot> slots) {
    // Positions in `cells`, by cell and then by rank. MPI keeps their number below 2^31.
    std::vector<std::uint32_t> order(cells.size());
    std::iota(order.begin(), order.end(), 0U);
    if (!std::ranges::is_sorted(cells)) {
        std::ranges::stable_sort(order, {},
                                 [&](std::uint32_t position) { return cells[position]; });
    }
    std::vector<bool> is_repeat(cells.size());
    for (std::size_t k = 1; k < order.size(); ++k) {
        is_repeat[order[k]] = cells[order[k]] == cells[order[k - 1]];
    }

    counts.assign(nodes.nodes(), 0);
    std::size_t position = 0;
    for (int rank = 0; const std::uint64_t count : cells_per_rank) {
        const std::size_t node = nodes.node_of(rank++);
        for (const std::size_t end = position + count; position < end; ++position) {
            if (!is_repeat[position]) {
                slots[position] = {static_cast<std::uint32_t>(node),
                                   static_cast<std::uint32_t>(counts[node]++)};
            }
        }
    }

    all.reserve(std::reduce(counts.begin(), counts.end()));
    for (const std::uint32_t next : order) {
        if (is_repeat[next]) {
            slots[next] = all.back().slot;
        } else {
            all.push_back({cells[next], slots[next]});
        }
    }
}

}  // namespace cistern::layout

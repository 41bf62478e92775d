/// \file
/// Which ranks share a node, and which of them write for it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace cistern::layout {

/// Nodes are numbered in the order of their lowest ranks, so rank 0 is on node 0.
class NodeMap {
public:
    /// `lowest_ranks` has, for each rank, the lowest rank on its node.
    explicit NodeMap(std::span<const int> lowest_ranks);

    [[nodiscard]] std::size_t nodes() const noexcept { return ranks_.size(); }
    [[nodiscard]] std::size_t node_of(int rank) const noexcept {
        return node_of_[static_cast<std::size_t>(rank)];
    }
    [[nodiscard]] std::size_t most_ranks_on_a_node() const noexcept;

    /// The rank on `node` that writes for `rank`, if a node has at most `writers` ranks that open
    /// the file. A node's ranks form that many even groups, and the first of each group writes.
    [[nodiscard]] int writer_for(int rank, std::size_t node, std::size_t writers) const;

private:
    std::vector<std::size_t> node_of_;     ///< By rank.
    std::vector<std::vector<int>> ranks_;  ///< By node, ascending.
};

}  // namespace cistern::layout

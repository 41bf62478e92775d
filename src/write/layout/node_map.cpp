#include "write/layout/node_map.hpp"

#include <algorithm>

namespace cistern::layout {

NodeMap::NodeMap(std::span<const int> lowest_ranks) {
    node_of_.reserve(lowest_ranks.size());
    for (int rank = 0; const int lowest : lowest_ranks) {
        if (lowest == rank) {
            ranks_.emplace_back();
        }
        node_of_.push_back(lowest == rank ? ranks_.size() - 1 : node_of(lowest));
        ranks_[node_of_.back()].push_back(rank++);
    }
}

std::size_t NodeMap::most_ranks_on_a_node() const noexcept {
    return std::ranges::max_element(ranks_, {}, &std::vector<int>::size)->size();
}

int NodeMap::writer_for(int rank, std::size_t node, std::size_t writers) const {
    const std::vector<int>& at_home = ranks_[node_of(rank)];
    const std::vector<int>& there = ranks_[node];
    const auto position =
        static_cast<std::size_t>(std::ranges::lower_bound(at_home, rank) - at_home.begin());
    const std::size_t groups = std::min(writers, there.size());
    const std::size_t group = position % there.size() * groups / there.size();
    return there[(group * there.size() + groups - 1) / groups];
}

}  // namespace cistern::layout

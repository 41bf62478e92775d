#include "write/engine/subfiles/groups.hpp"

#include "write/layout/merge_boxes.hpp"

#include <algorithm>
#include <numeric>

namespace cistern::engine::subfiles {
namespace {

std::vector<int> members_of(const std::vector<int>& group_of, std::size_t group) {
    std::vector<int> members;
    for (std::size_t rank = 0; rank < group_of.size(); ++rank) {
        if (std::cmp_equal(group_of[rank], group)) {
            members.push_back(static_cast<int>(rank));
        }
    }
    return members;
}

layout::NodeMap nodes_of(const std::vector<int>& members, const layout::NodeMap& nodes) {
    std::map<std::size_t, int> lowest_by_node;
    std::vector<int> lowest;
    lowest.reserve(members.size());
    for (int member = 0; const int rank : members) {
        lowest.push_back(lowest_by_node.try_emplace(nodes.node_of(rank), member++).first->second);
    }
    return layout::NodeMap(lowest);
}

}  // namespace

std::vector<int> assign_groups(const Subfiles& subfiles, const layout::NodeMap& nodes, int ranks) {
    std::vector<int> by_node(static_cast<std::size_t>(ranks));
    std::iota(by_node.begin(), by_node.end(), 0);
    std::ranges::stable_sort(by_node, {}, [&](int rank) { return nodes.node_of(rank); });
    const std::size_t count =
        subfiles.mode == Subfiles::Mode::node
            ? nodes.nodes()
            : std::min(static_cast<std::size_t>(subfiles.count), by_node.size());
    std::vector<int> group_of(by_node.size());
    for (std::size_t position = 0; position < by_node.size(); ++position) {
        const int rank = by_node[position];
        group_of[static_cast<std::size_t>(rank)] =
            static_cast<int>(count <= nodes.nodes() ? nodes.node_of(rank) * count / nodes.nodes()
                                                    : position * count / by_node.size());
    }
    return group_of;
}

Groups::Groups(const comm::Communicator& all, const layout::NodeMap& nodes,
               std::vector<int> group_of)
    : rank_(all.rank()),
      group_of_(std::move(group_of)),
      count_(static_cast<std::size_t>(std::ranges::max(group_of_)) + 1),
      own_(static_cast<std::size_t>(group_of_[static_cast<std::size_t>(rank_)])),
      comm_(all, static_cast<int>(own_)),
      members_(members_of(group_of_, own_)),
      nodes_(nodes_of(members_, nodes)) {}

Partition& Groups::partition(const Update& update) {
    auto known = partitions_.find(update.route);
    if (known == partitions_.end()) {
        known = partitions_.emplace(update.route, divide(update.decomposition->blocks)).first;
    }
    return known->second;
}

void Groups::trim() {
    std::erase_if(partitions_, [](const auto& entry) { return entry.first.expired(); });
}

Partition Groups::divide(const layout::BoxList& blocks) const {
    std::vector<std::vector<std::size_t>> by_group(count_);
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        const int group = group_of_[static_cast<std::size_t>(blocks.ranks()[block])];
        by_group[static_cast<std::size_t>(group)].push_back(block);
    }
    Partition partition{.all = layout::BoxList(blocks.axes())};
    for (std::size_t group = 0; group < count_; ++group) {
        for (const auto& [box, chosen] : layout::merge_boxes(blocks, by_group[group])) {
            if (group == own_) {
                partition.own.push_back(make_part(partition.count, box, blocks, chosen));
            }
            if (rank_ == 0) {
                partition.all.push_back(static_cast<int>(group), box.offset, box.shape);
            }
            ++partition.count;
        }
    }
    return partition;
}

Part Groups::make_part(std::size_t number, const Box& box, const layout::BoxList& blocks,
                       const std::vector<std::size_t>& chosen) const {
    layout::Decomposition within{layout::Placement::placed, box.shape,
                                 layout::BoxList(blocks.axes()), box.shape.elements()};
    std::vector<std::size_t> own_blocks;
    Shape offset = box.offset;
    for (const std::size_t block : chosen) {
        const int rank = blocks.ranks()[block];
        const auto member = std::ranges::lower_bound(members_, rank) - members_.begin();
        std::ranges::transform(blocks.offset(block), box.offset, offset.begin(), std::minus());
        within.blocks.push_back(static_cast<int>(member), offset, blocks.shape(block));
        if (rank == rank_) {
            own_blocks.push_back(block);
        }
    }
    return {number, box.offset, plan::PlannedDecomposition(std::move(within)),
            std::move(own_blocks)};
}

}  // namespace cistern::engine::subfiles

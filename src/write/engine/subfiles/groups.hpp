/// \file
/// The groups of ranks that each write one subfile, and how a dataset is divided among them.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/engine/round.hpp"
#include "write/layout/node_map.hpp"
#include "write/plan/decomposition_cache.hpp"

#include <cistern/options.hpp>

namespace cistern::engine::subfiles {

/// A box that one group's blocks fill. It becomes a dataset of its own in that group's subfile.
struct Part {
    std::size_t number;  ///< Among the parts of all groups.
    Shape offset;
    /// Its blocks, with offsets that count from the part's, and ranks that count within the group.
    plan::PlannedDecomposition blocks;
    std::vector<std::size_t> own_blocks;  ///< Of this rank, by their numbers in the whole dataset.
};

/// A decomposition, cut into parts.
struct Partition {
    std::size_t count = 0;       ///< Of the parts of all groups.
    std::vector<Part> own = {};  ///< Those of this rank's group.
    layout::BoxList all{0};      ///< On rank 0, every part, with its group in place of a rank.
};

/// It lasts as long as the collector.
class Groups {
public:
    /// Collective. `group_of` is what `assign_groups` gives.
    Groups(const comm::Communicator& all, const layout::NodeMap& nodes, std::vector<int> group_of);

    [[nodiscard]] std::size_t count() const noexcept { return count_; }

    /// \name This rank's group
    /// \{
    [[nodiscard]] std::size_t own() const noexcept { return own_; }
    [[nodiscard]] const comm::Communicator& comm() const noexcept { return comm_; }
    [[nodiscard]] const layout::NodeMap& nodes() const noexcept { return nodes_; }
    /// Its ranks as the collector numbers them, ascending.
    [[nodiscard]] const std::vector<int>& members() const noexcept { return members_; }
    /// \}

    /// Local. Of an update that has blocks. It is worked out once, and kept while the update's
    /// route is.
    [[nodiscard]] Partition& partition(const Update& update);
    /// Local. Frees the partitions whose routes have gone.
    void trim();

private:
    [[nodiscard]] Partition divide(const layout::BoxList& blocks) const;
    [[nodiscard]] Part make_part(std::size_t number, const Box& box, const layout::BoxList& blocks,
                                 const std::vector<std::size_t>& chosen) const;

    int rank_;
    std::vector<int> group_of_;
    std::size_t count_;
    std::size_t own_;
    comm::Communicator comm_;
    std::vector<int> members_;
    layout::NodeMap nodes_;
    std::map<std::weak_ptr<layout::Route>, Partition, std::owner_less<>> partitions_;
};

/// For each rank, its group. Groups are of about equal size, and are made of whole nodes unless
/// there are more groups than nodes. \pre The mode is not `none`.
[[nodiscard]] std::vector<int> assign_groups(const Subfiles& subfiles, const layout::NodeMap& nodes,
                                             int ranks);

}  // namespace cistern::engine::subfiles

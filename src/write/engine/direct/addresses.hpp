/// \file
/// The addresses of a new file's unfiltered datasets, which every rank works out for itself.
#pragma once

#include "write/engine/round.hpp"
#include "write/transport/plain_writer.hpp"

namespace cistern::engine::direct {

/// As in `layout::ChunkNeeds`. A contiguous dataset with 8 stripes for each node sends few of its
/// bytes to another. Where stripes are dealt, chunks would have to travel just the same.
[[nodiscard]] constexpr std::uint64_t least_contiguous_bytes(
    std::size_t nodes, const transport::WriteRules& rules) noexcept {
    return nodes > 1 && rules.objects == 0 ? nodes * 8 * rules.stripe_bytes : 0;
}

/// Where a dataset lies that a round creates.
struct DatasetAddresses {
    std::uint64_t contiguous = 0;
    std::shared_ptr<const layout::ChunkTable> table = {};  ///< Null unless chunks are stored.
    std::vector<layout::Places> places = {};               ///< Of those chunks, by node.
};

/// All ranks make the same calls, and so take the same space.
class AddressPlanner {
public:
    AddressPlanner(transport::SharedFile& file, std::uint64_t stripe_bytes);

    /// Local. Comes first in each round.
    void note_removals(const Round& round) noexcept;

    /// Whether an update's addresses follow from the plan. Rank 0 gives out the others.
    [[nodiscard]] bool covers(const Update& update) const noexcept;

    /// Whether `plan` covers all of the round, and needs no `make_chunk_tables`.
    [[nodiscard]] bool needs_no_message(const Round& round) const;

    /// Collective. Orders the chunks of each decomposition that no earlier round has stored.
    void make_chunk_tables(const Round& round);

    /// Local. Takes space for the updates that it `covers`, and tells `writer` this rank's
    /// addresses.
    void plan(const Round& round, transport::PlainWriter& writer);

    /// On rank 0, for an update of the last round that it `covers`.
    [[nodiscard]] DatasetAddresses& of(std::size_t update) { return planned_[update]; }

    /// The node that stores the data of `node`. A node that stores anything takes whole stripes,
    /// so the nodes join in only as the iteration grows, and a small one stays on node 0.
    [[nodiscard]] std::size_t storing_node(std::size_t node) const noexcept {
        return node / nodes_per_group_ * nodes_per_group_;
    }

private:
    [[nodiscard]] bool lacks_chunk_table(const Update& update) const noexcept;
    void count(const Round& round);
    [[nodiscard]] std::uint64_t take_contiguous(const Update& update);
    [[nodiscard]] DatasetAddresses take_chunks(const Update& update);

    transport::SharedFile& file_;
    std::uint64_t stripe_bytes_;
    std::uint64_t bytes_so_far_ = 0;
    std::size_t nodes_per_group_ = 1;
    bool reuses_space_ = false;
    std::vector<DatasetAddresses> planned_;  ///< By update.
};

}  // namespace cistern::engine::direct

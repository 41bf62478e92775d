/// \file
/// Handing out the space of a file so that no stripe is written by two nodes.
///
/// Usually the file is a row of extents. Each is made of whole stripes, and belongs to the one node
/// that may write there. A node fills its last extent, over any number of rounds, before it gets
/// another. On one node this comes down to a single extent without gaps.
///
/// That is not enough on Lustre, where stripe k lies on storage object k modulo their count. A lock
/// there grows to all of an object that is not locked yet, so two nodes contend even for different
/// stripes. Given the count, the stripes are therefore *dealt*: each object belongs to one node.
/// Space is then handed out without gaps, as on one node, and the bytes travel to their stripes.
#pragma once

#include "base/file_ranges.hpp"
#include "base/wire.hpp"

#include <span>

namespace cistern::layout {

/// Places of equal size: some at the end of one extent, and the rest at the start of another.
struct Places {
    std::uint64_t bytes_each = 0;
    std::uint64_t first_address = 0;
    std::uint64_t first_count = 0;
    std::uint64_t rest_address = 0;

    [[nodiscard]] std::uint64_t address(std::uint64_t index) const noexcept {
        return index < first_count ? first_address + index * bytes_each
                                   : rest_address + (index - first_count) * bytes_each;
    }
};

/// From `start` on, up to the next such entry, bytes come from or belong to `node`.
struct NodeRange {
    std::uint64_t start = 0;
    std::size_t node = 0;
};

/// Ranks that make the same calls hold the same state, and so know addresses without messages.
class FileSpace {
public:
    /// Node 0 has the first `used_bytes`. Unless there are `objects` to deal, it owns all of the
    /// file until another node takes space.
    FileSpace(std::size_t nodes, std::uint64_t stripe_bytes, std::uint64_t used_bytes,
              std::uint64_t objects = 0);

    [[nodiscard]] bool is_dealt() const noexcept { return deal_.objects != 0; }
    /// Whether all nodes take from the same space, so that any of them may use any part of it.
    [[nodiscard]] bool is_common() const noexcept { return tails_.size() == 1; }
    /// The node whose space `node` takes from.
    [[nodiscard]] std::size_t lender_to(std::size_t node) const noexcept {
        return is_common() ? 0 : node;
    }

    /// \name Taking space that has never been used
    /// \throws UsageError if the file would pass 2^62 bytes.
    /// \{
    [[nodiscard]] Places take(std::size_t node, std::uint64_t count, std::uint64_t bytes_each);
    [[nodiscard]] std::uint64_t take(std::size_t node, std::uint64_t bytes) {
        return take(node, 1, bytes).address(0);
    }

    /// One unbroken range for several nodes. `sources` ascend, and count from the range's start.
    /// Each stripe goes to the node whose bytes lie at its middle.
    [[nodiscard]] std::uint64_t take_shared(std::uint64_t bytes,
                                            std::span<const NodeRange> sources);
    /// \}

    /// The end of all that has been taken.
    [[nodiscard]] std::uint64_t end() const noexcept { return used_end_; }
    /// The first address from which on node 0 may take any amount, if nothing more is taken.
    [[nodiscard]] std::uint64_t open_end() const noexcept {
        return extents_.back().node == 0 ? used_end_ : round_up(used_end_);
    }

    /// Node 0 takes all from `open_end()` up to `end`.
    void take_open_end(std::uint64_t end);

    /// What a node seals: its stripes, but for the rest of its last extent, which it may still
    /// take. The open end counts as node 0's, whoever writes it.
    [[nodiscard]] std::vector<FileRange> taken_by(std::size_t node) const;

    struct Owner {
        std::size_t node;
        std::uint64_t end;  ///< Of its extent, or of a stripe that is dealt.
    };
    [[nodiscard]] Owner owner_of(std::uint64_t address) const noexcept;

    /// \name Telling the other ranks of what one has taken alone
    /// \{
    void pack_changes(Packer& out) const;
    /// All ranks call this, the one that has packed them too.
    void apply_changes(Unpacker& in);
    /// \}

private:
    /// What is left of a node's last extent.
    struct Tail {
        std::uint64_t next = 0;
        std::uint64_t end = 0;
        std::uint64_t taken_bytes = 0;  ///< By this node so far.
    };

    struct Deal {
        std::size_t nodes = 0;
        std::uint64_t objects = 0;
        std::uint64_t stripe_bytes = 0;
        std::uint64_t data_end = UINT64_MAX;  ///< Where the open end starts, once it is taken.
    };

    [[nodiscard]] std::vector<FileRange> dealt_to(std::size_t node) const;
    [[nodiscard]] std::uint64_t round_up(std::uint64_t address) const noexcept {
        return (address + stripe_bytes_ - 1) / stripe_bytes_ * stripe_bytes_;
    }
    void assign(std::uint64_t start, std::size_t node);
    void check_room(std::uint64_t count, std::uint64_t bytes_each) const;

    Deal deal_;
    std::uint64_t stripe_bytes_;  ///< Of which extents are made.
    std::uint64_t used_end_;
    std::uint64_t extents_end_;
    std::vector<Tail> tails_;  ///< By node, unless the space is common.
    std::vector<NodeRange> extents_;
    std::size_t told_extents_ = 1;  ///< As of the last `apply_changes`.
};

}  // namespace cistern::layout

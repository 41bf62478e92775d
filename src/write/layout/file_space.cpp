#include "write/layout/file_space.hpp"

#include "base/limits.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <limits>

namespace cistern::layout {
namespace {

/// A new extent is at least this fraction of what its node has taken so far. The gaps at the ends
/// of extents then stay few, and the unused end of the last one stays small.
constexpr std::uint64_t growth_divisor = 128;

}  // namespace

FileSpace::FileSpace(std::size_t nodes, std::uint64_t stripe_bytes, std::uint64_t used_bytes,
                     std::uint64_t objects)
    : deal_{nodes, nodes > 1 ? objects : 0, stripe_bytes},
      stripe_bytes_(nodes > 1 && !is_dealt() ? stripe_bytes : 1),
      used_end_(used_bytes),
      extents_end_(round_up(used_bytes)),
      tails_(is_dealt() ? 1 : nodes),
      extents_{{0, 0}} {
    tails_[0] = {used_end_, extents_end_};
}

void FileSpace::check_room(std::uint64_t count, std::uint64_t bytes_each) const {
    const std::uint64_t room =
        limits::dataset_bytes - std::min(extents_end_, limits::dataset_bytes);
    if (count > room / bytes_each) {
        throw UsageError("expected at most 2^62 bytes in one file, received more");
    }
}

void FileSpace::assign(std::uint64_t start, std::size_t node) {
    if (extents_.back().node != node) {
        extents_.push_back({start, node});
    }
}

Places FileSpace::take(std::size_t node, std::uint64_t count, std::uint64_t bytes_each) {
    if (count == 0 || bytes_each == 0) {
        return {};
    }
    check_room(count, bytes_each);
    node = lender_to(node);
    Tail& tail = tails_[node];
    const std::uint64_t fitting = std::min(count, (tail.end - tail.next) / bytes_each);
    Places places{bytes_each, tail.next, fitting};
    tail.next += fitting * bytes_each;
    if (const std::uint64_t rest = (count - fitting) * bytes_each; rest > 0) {
        if (tail.end != extents_end_) {  // The file's last extent can simply grow.
            tail.next = extents_end_;
            assign(extents_end_, node);
        }
        places.rest_address = tail.next;
        tail.end = extents_end_ =
            round_up(tail.next + std::max(rest, tail.taken_bytes / growth_divisor));
        tail.next += rest;
    }
    tail.taken_bytes += count * bytes_each;
    used_end_ = std::max(used_end_, tail.next);
    return places;
}

std::uint64_t FileSpace::take_shared(std::uint64_t bytes, std::span<const NodeRange> sources) {
    const std::size_t first_node = sources.empty() ? 0 : sources.front().node;
    if (is_common() || bytes <= stripe_bytes_ ||
        std::ranges::all_of(sources, [&](auto& source) { return source.node == first_node; })) {
        return take(first_node, bytes);
    }
    check_room(1, bytes);
    const std::uint64_t address = extents_end_;
    used_end_ = address + bytes;
    extents_end_ = round_up(used_end_);
    const auto first_stripe = [&](std::size_t source) {
        const std::uint64_t start = source == 0 ? 0 : sources[source].start;
        return (address + start + stripe_bytes_ / 2) / stripe_bytes_ * stripe_bytes_;
    };
    for (std::size_t source = 0; source < sources.size(); ++source) {
        const std::uint64_t end =
            source + 1 < sources.size() ? first_stripe(source + 1) : extents_end_;
        if (first_stripe(source) < end) {
            assign(first_stripe(source), sources[source].node);
        }
    }
    // The rest of the last stripe is its node's to fill, unless that has more room elsewhere.
    if (Tail& tail = tails_[extents_.back().node];
        tail.end - tail.next <= extents_end_ - used_end_) {
        tail = {used_end_, extents_end_, tail.taken_bytes};
    }
    return address;
}

void FileSpace::take_open_end(std::uint64_t end) {
    const std::uint64_t start = open_end();
    for (Tail& tail : tails_) {
        tail.end = std::min(tail.end, start);
        tail.next = std::min(tail.next, start);
    }
    assign(start, 0);
    deal_.data_end = start;
    used_end_ = end;
    extents_end_ = round_up(end);
    tails_[0] = {used_end_, extents_end_, tails_[0].taken_bytes};
}

std::vector<FileRange> FileSpace::dealt_to(std::size_t node) const {
    const std::uint64_t data_end = std::min(deal_.data_end, used_end_);
    FileRanges dealt;
    for (std::uint64_t object = node; object < deal_.objects; object += deal_.nodes) {
        for (std::uint64_t start = object * deal_.stripe_bytes; start < data_end;
             start += deal_.objects * deal_.stripe_bytes) {
            dealt.add({start, std::min(deal_.stripe_bytes, data_end - start)});
        }
    }
    if (node == 0) {
        dealt.add({data_end, used_end_ - data_end});
    }
    return dealt.list();
}

std::vector<FileRange> FileSpace::taken_by(std::size_t node) const {
    if (is_dealt()) {
        return dealt_to(node);
    }
    FileRanges taken;
    for (auto extent = extents_.begin(); extent != extents_.end(); ++extent) {
        if (extent->node == node) {
            const std::uint64_t end = extent + 1 == extents_.end() ? extents_end_ : extent[1].start;
            taken.add({extent->start, end - extent->start});
        }
    }
    taken.remove({tails_[node].next, tails_[node].end - tails_[node].next});
    return taken.list();
}

FileSpace::Owner FileSpace::owner_of(std::uint64_t address) const noexcept {
    if (is_dealt()) {
        const std::uint64_t stripe = address / deal_.stripe_bytes;
        return {stripe % deal_.objects % deal_.nodes, (stripe + 1) * deal_.stripe_bytes};
    }
    const auto next = std::ranges::upper_bound(extents_, address, {}, &NodeRange::start);
    return {std::prev(next)->node,
            next == extents_.end() ? std::numeric_limits<std::uint64_t>::max() : next->start};
}

void FileSpace::pack_changes(Packer& out) const {
    out.number(used_end_).number(extents_end_).number(deal_.data_end);
    out.number(extents_.size() - told_extents_);
    for (const NodeRange& extent : std::span(extents_).subspan(told_extents_)) {
        out.number(extent.start).number(extent.node);
    }
    for (const Tail& tail : tails_) {
        out.number(tail.next).number(tail.end).number(tail.taken_bytes);
    }
}

void FileSpace::apply_changes(Unpacker& in) {
    used_end_ = in.number();
    extents_end_ = in.number();
    deal_.data_end = in.number();
    extents_.resize(told_extents_);
    for (std::uint64_t left = in.number(); left > 0; --left) {
        extents_.push_back({in.number(), in.number()});
    }
    told_extents_ = extents_.size();
    for (Tail& tail : tails_) {
        tail = {in.number(), in.number(), in.number()};
    }
}

}  // namespace cistern::layout

#include "base/row_ids.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <random>

namespace cistern::detail {
namespace {

using Ids = std::span<std::uint64_t>;
using Positions = std::span<std::uint32_t>;

std::uint64_t next_serial() {
    // Processes count from random starts, which lie far apart.
    static std::atomic<std::uint64_t> counter = [] {
        std::random_device random;
        return (std::uint64_t{random()} << 31U) ^ random();
    }();
    return ++counter;
}

void insertion_sort(Ids ids, Positions positions) {
    for (std::size_t next = 1; next < ids.size(); ++next) {
        for (std::size_t at = next; at > 0 && ids[at] < ids[at - 1]; --at) {
            std::swap(ids[at], ids[at - 1]);
            std::swap(positions[at], positions[at - 1]);
        }
    }
}

/// A stable radix sort, most significant digit first, into `ids` and `positions`. Each pass takes
/// its digit from the range that the ids have, so clustered ids cost no more than even ones.
/// Without `from_positions` they are 0, 1, 2, ...
void radix_sort(std::vector<std::uint64_t> from_ids, std::vector<std::uint32_t> from_positions,
                Ids ids, Positions positions) {
    constexpr std::size_t few = 24;
    constexpr int most_bits = 11;  // More places to write to would not stay in the cache.
    const auto [lowest, highest] = std::ranges::minmax(from_ids);
    const auto width = [](std::uint64_t number) { return 64 - std::countl_zero(number); };
    const int bits = ids.size() >> 14U != 0 ? most_bits : width(ids.size());
    const int shift = std::max(width(highest - lowest) - bits, 0);
    const auto digit = [lowest = lowest, shift](std::uint64_t id) {
        return (id - lowest) >> shift;
    };

    std::vector<std::uint32_t> next(digit(highest) + 2);
    for (const std::uint64_t id : from_ids) {
        ++next[digit(id) + 1];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (std::uint32_t index = 0; index < from_ids.size(); ++index) {
        const std::uint32_t to = next[digit(from_ids[index])]++;
        ids[to] = from_ids[index];
        positions[to] = from_positions.empty() ? index : from_positions[index];
    }
    from_ids = std::vector<std::uint64_t>();
    from_positions = std::vector<std::uint32_t>();

    for (std::size_t bucket = 0, first = 0; shift > 0 && first < ids.size();
         first = next[bucket++]) {
        const Ids part = ids.subspan(first, next[bucket] - first);
        const Positions places = positions.subspan(first, part.size());
        if (part.size() <= few) {
            insertion_sort(part, places);
        } else {
            radix_sort({part.begin(), part.end()}, {places.begin(), places.end()}, part, places);
        }
    }
}

}  // namespace

RowIds::RowIds(std::vector<std::uint64_t> ids, bool are_signed)
    : size_(ids.size()), are_signed_(are_signed), serial_(ids.empty() ? 0 : next_serial()) {
    if (size_ > max_count) {
        return;
    }
    if (std::ranges::is_sorted(ids)) {
        given_ = std::move(ids);
        sorted_ = given_;
        return;
    }
    std::byte* const bytes =
        storage_.get(size_ * (sizeof(std::uint64_t) + sizeof(std::uint32_t))).data();
    sorted_ = {reinterpret_cast<std::uint64_t*>(bytes), size_};
    positions_ = {reinterpret_cast<std::uint32_t*>(bytes + sorted_.size_bytes()), size_};
    radix_sort(std::move(ids), {}, sorted_, positions_);
}

void RowIds::check(std::uint64_t rows) const {
    if (size_ > max_count) {
        throw UsageError(concat("expected fewer than 2^31 ids on one rank, received ", size_));
    }
    if (size_ > 0 && sorted_.back() >= rows) {
        const std::uint64_t id = sorted_.back();
        throw UsageError(concat(
            "id ", are_signed_ ? std::to_string(static_cast<std::int64_t>(id)) : std::to_string(id),
            ", at position ", positions_.empty() ? size_ - 1 : positions_.back(),
            ", is out of range: expected ids from 0 and below ", rows));
    }
}

}  // namespace cistern::detail

/// \file
/// The ids of an indexed block, sorted once for all the fields that use it.
#pragma once

#include "base/layout/id_order.hpp"
#include "base/lazy.hpp"

#include <cistern/block.hpp>

#include <mutex>

namespace cistern::routing {
struct Cache;
}

namespace cistern::detail {

/// Takes 12 bytes for each id, or 8 if they were given in order.
class RowIds {
public:
    /// So that a position takes 31 bits.
    static constexpr std::size_t max_count = (std::size_t{1} << 31U) - 1;

    /// A negative id is given as its two's complement. More than `max_count` ids are only counted.
    RowIds(std::vector<std::uint64_t> ids, bool are_signed);

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Equal ids keep their order.
    [[nodiscard]] std::span<const std::uint64_t> sorted() const noexcept { return sorted_; }

    /// Where each of `sorted` was in the list as given. Empty if that was sorted.
    [[nodiscard]] std::span<const std::uint32_t> positions() const noexcept { return positions_; }

    /// Differs from that of any other list, in any process. It is 0 for an empty list.
    [[nodiscard]] std::uint64_t serial() const noexcept { return serial_; }

    /// \throws UsageError for too many ids, or one that is not below `rows`.
    void check(std::uint64_t rows) const;

    Lazy<layout::Detour> detour;

    /// What has been worked out for these ids together with other ranks, and its lock.
    mutable std::shared_ptr<routing::Cache> cache;
    mutable std::mutex cache_mutex;

private:
    std::size_t size_;
    bool are_signed_;
    std::uint64_t serial_;
    std::vector<std::uint64_t> given_;  ///< Kept only if it is sorted.
    Scratch storage_;
    std::span<std::uint64_t> sorted_;
    std::span<std::uint32_t> positions_;
};

}  // namespace cistern::detail

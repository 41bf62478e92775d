/// \file
/// Moving a block's rows between their places in memory and the order of their ids.
///
/// If a large array's ids are in no order, every row misses the cache. Small rows then take a
/// detour in two steps, neither of which does. The array is cut into *windows* that fit the cache.
/// One step sorts the rows within each window by id. The other takes them all in the order of their
/// ids, and so goes through each window from its start to its end.
#pragma once

#include "base/layout/row_array.hpp"
#include "base/scratch.hpp"

namespace cistern::layout {

/// Takes 6 bytes for each id.
struct Detour {
    /// For positions that mostly stay near earlier ones, it is empty.
    explicit Detour(std::span<const std::uint32_t> positions);

    std::vector<std::uint32_t> places;   ///< Of each sorted id's row, once the windows are sorted.
    std::vector<std::uint16_t> origins;  ///< For each such place, the row's position in its window.
};

/// For one pass over any number of layers that have these ids. The rows `first` to `first + count`
/// are those of the sorted ids. It must not outlive `ids`.
class IdOrder {
public:
    enum class Direction : std::uint8_t { gather, scatter };

    IdOrder(const detail::RowIds& ids, std::size_t row_bytes, Direction direction);

    /// It is slow to come back to a layer after another.
    void gather(const RowArray& array, const std::byte* layer, std::size_t first, std::size_t count,
                std::byte* packed) noexcept;

    /// The rows of a layer are in their places only after all have come, and `finish` was called.
    void scatter(const std::byte* packed, std::size_t first, std::size_t count,
                 const RowArray& array, std::byte* layer) const noexcept;
    void finish(const RowArray& array, std::byte* layer) const noexcept;

private:
    std::span<const std::uint32_t> places_;
    std::span<const std::uint16_t> origins_;  ///< Empty without a detour.
    RowArray packed_;
    Scratch storage_;
    std::byte* sorted_ = nullptr;  ///< To gather, all windows of a layer; to scatter, one window.
    std::pair<const RowArray*, const std::byte*> sorted_layer_ = {};
};

}  // namespace cistern::layout

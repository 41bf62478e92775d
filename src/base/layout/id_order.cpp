#include "base/layout/id_order.hpp"

#include "base/limits.hpp"
#include "base/row_ids.hpp"

#include <algorithm>

namespace cistern::layout {
namespace {

/// No power of two, or the same place of all windows would compete for one set of the cache.
constexpr std::uint32_t window_rows = 65'000;
/// Longer rows use most of each cache line that they miss.
constexpr std::size_t longest_detour_row_bytes = 32;
/// A smaller array stays in the cache anyway.
constexpr std::size_t least_detour_bytes = 4 * MiB;

/// Whether a small cache would miss most rows, judging by a stretch from the middle.
bool are_scattered(std::span<const std::uint32_t> positions) {
    constexpr std::uint32_t rows_in_line = 8;
    const auto sample = positions.subspan(positions.size() / 2)
                            .first(std::min<std::size_t>(positions.size() / 2, window_rows));
    std::vector<std::uint32_t> lines(8191);
    const auto misses = std::ranges::count_if(sample, [&](std::uint32_t position) {
        const std::uint32_t line = position / rows_in_line;
        return std::exchange(lines[line % lines.size()], line) != line;
    });
    return 2 * misses > std::ssize(sample);
}

/// Calls `visit(first, count)`.
template <class Visit>
void for_each_window(std::size_t rows, const Visit& visit) {
    for (std::size_t first = 0; first < rows; first += window_rows) {
        visit(first, std::min<std::size_t>(window_rows, rows - first));
    }
}

}  // namespace

Detour::Detour(std::span<const std::uint32_t> positions) {
    if (!are_scattered(positions)) {
        return;
    }
    std::vector<std::uint32_t> next;
    for_each_window(positions.size(), [&](std::size_t first, std::size_t /*count*/) {
        next.push_back(static_cast<std::uint32_t>(first));
    });
    places.resize(positions.size());
    origins.resize(positions.size());
    for (std::size_t index = 0; index < positions.size(); ++index) {
        places[index] = next[positions[index] / window_rows]++;
        origins[places[index]] = static_cast<std::uint16_t>(positions[index] % window_rows);
    }
}

IdOrder::IdOrder(const detail::RowIds& ids, std::size_t row_bytes, Direction direction)
    : places_(ids.positions()), packed_(row_bytes) {
    if (row_bytes > longest_detour_row_bytes || places_.size() * row_bytes < least_detour_bytes) {
        return;
    }
    const Detour& detour = ids.detour.get([&] { return Detour(places_); });
    if (!detour.places.empty()) {
        places_ = detour.places;
        origins_ = detour.origins;
        const std::size_t rows = direction == Direction::gather ? places_.size() : window_rows;
        sorted_ = storage_.get(rows * row_bytes).data();
    }
}

void IdOrder::gather(const RowArray& array, const std::byte* layer, std::size_t first,
                     std::size_t count, std::byte* packed) noexcept {
    if (origins_.empty()) {
        array.gather(layer, {places_, first, count}, packed);
        return;
    }
    if (std::exchange(sorted_layer_, {&array, layer}) != std::pair(&array, layer)) {
        for_each_window(origins_.size(), [&](std::size_t start, std::size_t rows) {
            std::byte* const window = sorted_ + start * packed_.row_bytes();
            array.gather(layer, RowList{{}, start, rows}, window);  // Brings both into the cache.
            array.gather(layer, NearRows{origins_.subspan(start, rows), start}, window);
        });
    }
    packed_.gather(sorted_, {places_, first, count}, packed);
}

void IdOrder::scatter(const std::byte* packed, std::size_t first, std::size_t count,
                      const RowArray& array, std::byte* layer) const noexcept {
    array.scatter(packed, {places_, first, count}, layer);
}

void IdOrder::finish(const RowArray& array, std::byte* layer) const noexcept {
    for_each_window(origins_.size(), [&](std::size_t start, std::size_t rows) {
        array.gather(layer, RowList{{}, start, rows}, sorted_);
        array.scatter(sorted_, NearRows{origins_.subspan(start, rows), start}, layer);
    });
}

}  // namespace cistern::layout

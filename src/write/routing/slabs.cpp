#include "write/routing/slabs.hpp"

#include "base/limits.hpp"

#include <algorithm>
#include <cstring>

namespace cistern::routing {
namespace {

constexpr std::size_t few_runs = 1024;
constexpr std::size_t short_gap_bytes = 1 * KiB;

}  // namespace

Slabs::Slabs(const Delivery& delivery, std::uint64_t layers, std::size_t row_bytes,
             std::vector<std::byte> gap_element)
    : delivery_(delivery),
      layers_(layers),
      row_bytes_(row_bytes),
      gap_element_(std::move(gap_element)),
      longest_filled_gap_(gap_element_.empty() || delivery.runs.size() <= few_runs ||
                                  layers * row_bytes == 0
                              ? 0
                              : short_gap_bytes / (layers * row_bytes)),
      rows_(delivery.distinct) {
    for (std::size_t run = 0; run < delivery.runs.size(); ++run) {
        rows_ += filled_before(run);
    }
}

std::uint64_t Slabs::filled_before(std::size_t run) const noexcept {
    const std::uint64_t gap =
        run == 0 ? 0 : delivery_.runs[run].first - delivery_.runs[run - 1].end();
    return gap <= longest_filled_gap_ ? gap : 0;
}

void Slabs::spread_layer(std::byte* layer, const std::byte* gap) const noexcept {
    // From the last run to the first, so that none overwrites rows that have yet to move.
    const std::byte* from = layer + delivery_.distinct * row_bytes_;
    std::byte* to = layer + layer_bytes();
    for (std::size_t run = delivery_.runs.size(); run-- > 0;) {
        const std::size_t run_bytes = delivery_.runs[run].count * row_bytes_;
        const std::size_t gap_bytes = filled_before(run) * row_bytes_;
        from -= run_bytes;
        to -= run_bytes;
        std::memmove(to, from, run_bytes);
        to -= gap_bytes;
        std::memcpy(to, gap, gap_bytes);
    }
}

std::vector<RowRun> Slabs::spread(std::byte* data) const {
    if (rows_ == delivery_.distinct) {
        return delivery_.runs;
    }
    std::vector<std::byte> gap;
    while (gap.size() < longest_filled_gap_ * row_bytes_) {
        gap.insert(gap.end(), gap_element_.begin(), gap_element_.end());
    }
    for (std::uint64_t layer = 0; layer < layers_; ++layer) {
        spread_layer(data + layer * layer_bytes(), gap.data());
    }
    std::vector<RowRun> blocks;
    for (std::size_t index = 0; index < delivery_.runs.size(); ++index) {
        const RowRun& run = delivery_.runs[index];
        if (filled_before(index) == 0) {
            blocks.push_back(run);
        } else {
            blocks.back().count = run.end() - blocks.back().first;
        }
    }
    return blocks;
}

}  // namespace cistern::routing

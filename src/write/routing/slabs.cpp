#include "write/routing/slabs.hpp"

#include "base/limits.hpp"

#include <algorithm>
#include <cstring>

namespace cistern::routing {
namespace {

constexpr std::size_t few_runs = 1024;
constexpr std::size_t short_gap_bytes = 1 * KiB;

}  // namespace

Slabs::Slabs(const Delivery& delivery, std::size_t row_bytes, std::vector<std::byte> gap_element)
    : delivery_(delivery),
      row_bytes_(row_bytes),
      gap_element_(std::move(gap_element)),
      longest_filled_gap_(gap_element_.empty() || delivery.runs.size() <= few_runs || row_bytes == 0
                              ? 0
                              : short_gap_bytes / row_bytes),
      rows_(delivery.distinct) {
    for (std::size_t run = 0; run < delivery.runs.size(); ++run) {
        rows_ += filled_before(run);
    }
    data_ = storage_->get(rows_ * row_bytes).data();
}

std::uint64_t Slabs::filled_before(std::size_t run) const noexcept {
    const std::uint64_t gap =
        run == 0 ? 0 : delivery_.runs[run].first - delivery_.runs[run - 1].end();
    return gap <= longest_filled_gap_ ? gap : 0;
}

std::vector<RowRun> Slabs::spread() {
    if (rows_ == delivery_.distinct) {
        return delivery_.runs;
    }
    std::vector<std::byte> gap;
    while (gap.size() < longest_filled_gap_ * row_bytes_) {
        gap.insert(gap.end(), gap_element_.begin(), gap_element_.end());
    }

    // From the last run to the first, so that none overwrites rows that have yet to move.
    std::vector<RowRun> blocks;
    const std::byte* from = data_ + delivery_.distinct * row_bytes_;
    std::byte* to = data_ + rows_ * row_bytes_;
    std::uint64_t block_rows = 0;
    for (std::size_t index = delivery_.runs.size(); index-- > 0;) {
        const RowRun& run = delivery_.runs[index];
        const std::uint64_t filled = filled_before(index);
        from -= run.count * row_bytes_;
        to -= run.count * row_bytes_;
        std::memmove(to, from, run.count * row_bytes_);
        to -= filled * row_bytes_;
        std::memcpy(to, gap.data(), filled * row_bytes_);
        block_rows += run.count + filled;
        if (filled == 0) {
            blocks.push_back({run.first, std::exchange(block_rows, 0)});
        }
    }
    std::ranges::reverse(blocks);
    return blocks;
}

}  // namespace cistern::routing

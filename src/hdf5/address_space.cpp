#include "hdf5/address_space.hpp"

#include "base/limits.hpp"

#include <algorithm>
#include <utility>

namespace cistern::h5 {
namespace {

/// Blocks grow up to this size, so a small commit leaves no gaps and a large one needs few writes.
constexpr std::uint64_t most_block_bytes = 64 * KiB;

}  // namespace

FileRange AddressSpace::take(std::uint64_t least, std::uint64_t most) {
    std::optional<FileRange> range = free_ ? free_->best_fit(least) : std::nullopt;
    if (!range) {
        return {std::exchange(end_, end_ + most), most};
    }
    range->size = std::min(range->size, most);
    free_->remove(*range);
    return *range;
}

std::uint64_t AddressSpace::allocate(std::uint64_t size, bool is_metadata) {
    if (!free_ || !is_metadata) {
        return take(size, size).address;
    }
    if (metadata_block_.size < size) {
        free_->add(metadata_block_);
        metadata_block_ = take(size, size + std::min(metadata_bytes_ / 4, most_block_bytes));
    }
    metadata_bytes_ += size;
    metadata_block_.size -= size;
    return std::exchange(metadata_block_.address, metadata_block_.address + size);
}

FileRanges AddressSpace::stop_reusing() {
    free_->add(std::exchange(metadata_block_, {}));
    free_->add(withheld_);
    return *std::exchange(free_, std::nullopt);
}

}  // namespace cistern::h5

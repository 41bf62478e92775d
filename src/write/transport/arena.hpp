/// \file
/// Memory for the chunks of a round.
#pragma once

#include "base/scratch.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace cistern::transport {

/// Hands out many buffers, which stay valid until `reset`.
class Arena {
public:
    std::span<std::byte> take(std::size_t size) {
        if (size > rest_.size()) {
            block_bytes_ = std::min(2 * std::max(size, block_bytes_), most_block_bytes);
            blocks_.resize(std::max(blocks_.size(), blocks_in_use_ + 1));
            rest_ = blocks_[blocks_in_use_++].get(std::max(size, block_bytes_));
        }
        used_ += size;
        return std::exchange(rest_, rest_.subspan(size)).first(size);
    }

    [[nodiscard]] std::size_t used() const noexcept { return used_; }

    /// Keeps the memory for what comes next.
    void reset() noexcept {
        rest_ = {};
        blocks_in_use_ = 0;
        block_bytes_ = 0;
        used_ = 0;
    }

private:
    static constexpr std::size_t most_block_bytes = std::size_t{4} << 20U;

    std::vector<Scratch> blocks_;
    std::size_t blocks_in_use_ = 0;
    std::size_t block_bytes_ = 0;
    std::span<std::byte> rest_;
    std::size_t used_ = 0;
};

}  // namespace cistern::transport

/// \file
/// Working memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace cistern::engine {

/// A buffer that only grows, and is never cleared.
class Scratch {
public:
    Scratch() = default;
    Scratch(Scratch&& other) noexcept { *this = std::move(other); }
    Scratch& operator=(Scratch&& other) noexcept {
        bytes_ = std::move(other.bytes_);
        capacity_ = std::exchange(other.capacity_, 0);
        return *this;
    }

    /// The first `size` bytes. Their contents are lost if the buffer has to grow.
    std::span<std::byte> take(std::size_t size) {
        if (size > capacity_) {
            *this = {};
            bytes_ = std::make_unique_for_overwrite<Bytes>(size);
            capacity_ = size;
        }
        return {bytes_.get(), size};
    }

private:
    using Bytes = std::byte[];  // NOLINT(*-avoid-c-arrays)

    std::unique_ptr<Bytes> bytes_;
    std::size_t capacity_ = 0;
};

/// Hands out many buffers, which stay valid until `reset`.
class Arena {
public:
    std::span<std::byte> take(std::size_t size) {
        if (size > rest_.size()) {
            rest_ = blocks_.emplace_back().take(std::max(size, block_bytes));
            last_ = rest_;
        }
        used_ += size;
        return std::exchange(rest_, rest_.subspan(size)).first(size);
    }

    [[nodiscard]] std::size_t used() const noexcept { return used_; }

    /// Keeps one block for what comes next.
    void reset() {
        if (!blocks_.empty()) {
            blocks_.erase(blocks_.begin(), blocks_.end() - 1);
        }
        rest_ = last_;
        used_ = 0;
    }

private:
    static constexpr std::size_t block_bytes = std::size_t{8} << 20U;

    std::vector<Scratch> blocks_;
    std::span<std::byte> last_;
    std::span<std::byte> rest_;
    std::size_t used_ = 0;
};

}  // namespace cistern::engine

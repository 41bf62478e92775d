/// \file
/// Pieces of memory that stand for one row of bytes, as for `readv` and `writev`.
#pragma once

#include <sys/uio.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace cistern::sys {

[[nodiscard]] inline std::size_t size_of(std::span<const iovec> pieces) noexcept {
    return std::transform_reduce(pieces.begin(), pieces.end(), std::size_t{0}, std::plus(),
                                 [](const iovec& piece) { return piece.iov_len; });
}

[[nodiscard]] inline std::span<std::byte> bytes_in(const iovec& piece) noexcept {
    return {static_cast<std::byte*>(piece.iov_base), piece.iov_len};
}

/// Goes through the row in steps that need not end where pieces do.
class PieceCursor {
public:
    explicit PieceCursor(std::span<const iovec> pieces) noexcept : rest_(pieces) {}

    /// The next `size` bytes, valid until the next call. \pre There are as many.
    [[nodiscard]] std::span<iovec> take(std::size_t size) {
        taken_.clear();
        while (size > 0) {
            const std::span<std::byte> bytes = bytes_in(rest_.front()).subspan(used_);
            const std::size_t count = std::min(size, bytes.size());
            taken_.push_back({bytes.data(), count});
            size -= count;
            used_ = count < bytes.size() ? used_ + count : 0;
            rest_ = rest_.subspan(count < bytes.size() ? 0 : 1);
        }
        return taken_;
    }

private:
    std::span<const iovec> rest_;
    std::size_t used_ = 0;  ///< Of its first piece.
    std::vector<iovec> taken_;
};

}  // namespace cistern::sys

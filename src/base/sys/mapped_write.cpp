#include "base/sys/mapped_write.hpp"

#include "base/limits.hpp"
#include "base/sys/pieces.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23  // Linux 5.14. An older kernel refuses it.
#endif

namespace cistern::sys {
namespace {

/// A huge page. It stays in the cache between being cleared by the kernel and being filled.
constexpr std::size_t window_bytes = 2 * MiB;
constexpr std::size_t step_bytes = 256 * KiB;

class Window {
public:
    Window(const File& file, std::uint64_t offset) noexcept
        : start_(mmap(nullptr, window_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(),
                      static_cast<off_t>(offset))) {}
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() {
        if (start_ != MAP_FAILED) {
            munmap(start_, window_bytes);
        }
    }

    /// Null if the bytes cannot be made writable.
    [[nodiscard]] std::byte* writable(std::size_t first, std::size_t size) const noexcept {
        if (start_ == MAP_FAILED) {
            return nullptr;
        }
        madvise(start_, window_bytes, MADV_HUGEPAGE);  // Only a wish.
        auto* const bytes = static_cast<std::byte*>(start_) + first;
        const std::size_t lead = first % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
        return madvise(bytes - lead, size + lead, MADV_POPULATE_WRITE) == 0 ? bytes : nullptr;
    }

private:
    void* start_;
};

}  // namespace

bool write_mapped(const File& file, std::uint64_t offset, std::span<const iovec> pieces,
                  const Written& on_written) {
    PieceCursor source(pieces);
    for (const std::uint64_t end = offset + size_of(pieces); offset < end;) {
        const std::size_t first = offset % window_bytes;
        std::size_t left = std::min<std::uint64_t>(window_bytes - first, end - offset);
        const Window window(file, offset - first);
        std::byte* to = window.writable(first, left);
        if (to == nullptr) {
            return false;
        }
        while (left > 0) {
            const std::span step(to, std::min(left, step_bytes));
            for (const iovec& piece : source.take(step.size())) {
                std::memcpy(to, piece.iov_base, piece.iov_len);
                to += piece.iov_len;
            }
            on_written(offset, step);
            offset += step.size();
            left -= step.size();
        }
    }
    return true;
}

}  // namespace cistern::sys

#include "base/scratch.hpp"

#include "base/limits.hpp"

#include <sys/mman.h>

#include <new>

namespace cistern {

void Scratch::grow(std::size_t size) {
    // Faulting in small pages takes several times as long as filling them.
    constexpr std::size_t huge_page = 2 * MiB;
    constexpr std::size_t cache_line = 64;
    const std::size_t unit = size >= huge_page ? huge_page : cache_line;
    const std::size_t capacity = size == 0 ? unit : (size + unit - 1) / unit * unit;
    bytes_.reset();
    if (capacity >= size) {
        bytes_.reset(static_cast<std::byte*>(std::aligned_alloc(unit, capacity)));
    }
    if (!bytes_) {
        throw std::bad_alloc();
    }
    capacity_ = capacity;
    if (unit == huge_page) {
        madvise(bytes_.get(), capacity, MADV_HUGEPAGE);  // Only a wish.
    }
}

}  // namespace cistern

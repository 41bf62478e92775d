#include "read/memory.hpp"

#include "base/limits.hpp"

#include <cistern/reader.hpp>

#include <sys/mman.h>

namespace cistern {

void detail::expect_filling([[maybe_unused]] void* memory,
                            [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_HUGEPAGE
    // Faulting in small pages takes several times as long as copying from the page cache.
    if (bytes >= 4 * MiB && std::align(sys::page_bytes(), 1, memory, bytes) != nullptr) {
        madvise(memory, bytes - bytes % sys::page_bytes(), MADV_HUGEPAGE);
    }
#endif
}

namespace reader {

bool exceeds(const Shape& shape, std::size_t element_bytes, std::uint64_t limit) {
    limit /= std::max<std::size_t>(element_bytes, 1);
    for (const std::uint64_t extent : shape) {
        limit /= std::max<std::uint64_t>(extent, 1);
    }
    return limit == 0;
}

}  // namespace reader
}  // namespace cistern

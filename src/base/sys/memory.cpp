#include "base/sys/memory.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"

#include <cistern/error.hpp>

#include <unistd.h>

namespace cistern::sys {

std::size_t page_bytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void check_memory(std::uint64_t count, std::size_t element_bytes) {
    if (count <= 64 * MiB / element_bytes) {
        return;
    }
    const std::uint64_t memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
    if (count > memory / element_bytes) {
        throw OutOfMemoryError(concat(count, " elements of ", element_bytes,
                                      " bytes exceed this machine's ", memory / MiB,
                                      " MiB of memory; read a box at a time"));
    }
}

}  // namespace cistern::sys

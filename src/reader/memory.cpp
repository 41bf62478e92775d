#include "reader/memory.hpp"

#include "core/limits.hpp"
#include "core/message.hpp"

#include <cistern/error.hpp>
#include <cistern/reader.hpp>

#include <sys/mman.h>
#include <unistd.h>

namespace cistern {
namespace {

std::size_t page_bytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

void detail::expect_filling([[maybe_unused]] void* memory,
                            [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_HUGEPAGE
    // Faulting in small pages takes several times as long as copying from the page cache.
    if (bytes >= 4 * MiB && std::align(page_bytes(), 1, memory, bytes) != nullptr) {
        madvise(memory, bytes - bytes % page_bytes(), MADV_HUGEPAGE);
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

void check_memory(std::uint64_t count, std::size_t element_bytes) {
    if (count <= 64 * MiB / element_bytes) {
        return;
    }
    const std::uint64_t memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
    if (count > memory / element_bytes) {
        throw IoError(concat(count, " elements of ", element_bytes, " bytes exceed this machine's ",
                             memory / MiB, " MiB of memory; read a box at a time"));
    }
}

StoredElements::StoredElements(hid_t type, hid_t space, std::size_t count)
    : type_(type), space_(space), bytes_(count * H5Tget_size(type)) {}

StoredElements::~StoredElements() {
    if (!bytes_.empty() && points_elsewhere(type_)) {
#if H5_VERSION_GE(1, 12, 0)
        H5Treclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#else
        H5Dvlen_reclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#endif
    }
}

bool points_elsewhere(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_ARRAY) {
        return points_elsewhere(h5::Datatype(H5Tget_super(type)));
    }
    for (int index = 0; kind == H5T_COMPOUND && index < H5Tget_nmembers(type); ++index) {
        if (points_elsewhere(
                h5::Datatype(H5Tget_member_type(type, static_cast<unsigned>(index))))) {
            return true;
        }
    }
    return kind == H5T_VLEN || kind == H5T_REFERENCE ||
           (kind == H5T_STRING && H5Tis_variable_str(type) > 0);
}

}  // namespace reader
}  // namespace cistern

#include "base/sys/reservation.hpp"

#include "base/limits.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::sys {
namespace {

/// For HDF5's metadata. At least half of it is always free.
constexpr std::uint64_t margin_bytes = 64 * KiB;

std::uint64_t bounded_sum(std::uint64_t sum, std::uint64_t bytes) {
    return std::min(sum + std::min(bytes, limits::dataset_bytes), limits::dataset_bytes);
}

}  // namespace

bool Reservation::covers(std::uint64_t bytes) const noexcept {
    return bounded_sum(used_, bytes) + margin_bytes / 2 <= reserved_;
}

void Reservation::add(std::uint64_t bytes, const File* file) {
    if (!covers(bytes)) {
        const std::uint64_t end = bounded_sum(used_, bytes) + margin_bytes;
        check_size_limit(path_, end);
        if (const std::uint64_t size = file != nullptr ? file->identity().size : end; size < end) {
            try {
                file->allocate(size, end - size);
            } catch (const Error&) {
                file->resize(size);  // A part may have been allocated.
                throw;
            }
        }
        reserved_ = end;
    }
    used_ = bounded_sum(used_, bytes);
}

void Reservation::try_out(std::uint64_t bytes, const File* file) const {
    const std::uint64_t size = file != nullptr ? file->identity().size : 0;
    Reservation(*this).add(bytes, file);
    if (file != nullptr) {
        file->resize(size);
    }
}

}  // namespace cistern::sys

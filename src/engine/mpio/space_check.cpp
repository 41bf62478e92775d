#include "engine/mpio/space_check.hpp"

#include "core/limits.hpp"

namespace cistern::engine::mpio {
namespace {

// Generous guesses at HDF5's metadata.
constexpr std::uint64_t file_bytes = 64 * KiB;
constexpr std::uint64_t object_bytes = 512;
constexpr std::uint64_t index_bytes = 4 * KiB;
constexpr std::uint64_t entry_bytes = 128;

std::uint64_t add(std::uint64_t sum, std::uint64_t bytes) {
    return std::min(sum + std::min(bytes, limits::dataset_bytes), limits::dataset_bytes);
}

}  // namespace

void SpaceCheck::check_metadata() {
    const std::uint64_t size = std::filesystem::file_size(path_);
    sys::check_size_limit(path_, file_bytes);
    if (file_ != nullptr) {
        sys::check_size_limit(path_, size + file_bytes);
        file_->allocate(size, file_bytes);
        file_->resize(size);
    }
}

void SpaceCheck::reserve(hid_t file, const Round& round) {
    std::uint64_t bytes = 0;
    for (const Step& step : round.steps) {
        bytes = add(bytes, object_bytes + step.name.size() + (step.is_chunked() ? index_bytes : 0));
        bytes = add(bytes, step.added_bytes);
        if (step.is_chunked()) {
            bytes = add(bytes, step.added_bytes / step.bytes_of(step.storage.chunk) * entry_bytes);
        }
    }
    reserve(file, bytes);
}

void SpaceCheck::reserve(hid_t file, const Attributes& attributes) {
    std::uint64_t bytes = 0;
    for (const auto& [key, change] : attributes) {
        bytes += entry_bytes + key.name.size() + (change.value ? change.value->bytes.size() : 0);
    }
    reserve(file, bytes);
}

void SpaceCheck::reserve(hid_t file, std::uint64_t bytes) {
    hsize_t used = 0;
    h5::check(H5Fget_filesize(file, &used), "find the end of", path_.native());
    const std::uint64_t end = used + bytes + file_bytes;
    if (end <= reserved_) {
        return;
    }
    sys::check_size_limit(path_, end);
    if (file_ != nullptr) {
        const std::uint64_t start = std::max<std::uint64_t>(used, reserved_);
        file_->allocate(start, end - start);
    }
    reserved_ = end;
}

}  // namespace cistern::engine::mpio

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

std::uint64_t bytes_of(const Attributes& attributes) {
    std::uint64_t bytes = 0;
    for (const auto& [key, change] : attributes) {
        bytes += entry_bytes + key.name.size() + (change.value ? change.value->bytes.size() : 0);
    }
    return bytes;
}

}  // namespace

void SpaceCheck::check_metadata() {
    reserve(0);
    if (file_ != nullptr) {
        file_->resize(expected_);  // HDF5 must find the file as it was.
    }
    reserved_ = expected_;
}

void SpaceCheck::reserve(const Round& round) {
    std::uint64_t bytes = 0;
    for (const Step& step : round.steps) {
        if (step.is_new) {
            bytes =
                add(bytes, object_bytes + step.name.size() + (step.is_chunked() ? index_bytes : 0));
        }
        bytes = add(add(bytes, step.added_bytes), bytes_of(step.attributes));
        if (step.is_chunked()) {
            bytes = add(bytes, step.added_bytes / step.bytes_of(step.storage.chunk) * entry_bytes);
        }
    }
    reserve(bytes);
}

void SpaceCheck::reserve(const Attributes& attributes) { reserve(bytes_of(attributes)); }

void SpaceCheck::reserve(std::uint64_t bytes) {
    expected_ = add(expected_, bytes);
    if (expected_ + file_bytes / 2 <= reserved_) {
        return;
    }
    const std::uint64_t end = expected_ + file_bytes;
    sys::check_size_limit(path_, end);
    if (file_ != nullptr) {
        file_->allocate(reserved_, end - reserved_);
    }
    reserved_ = end;
}

}  // namespace cistern::engine::mpio

#include "write/engine/mpio/space_check.hpp"

#include "base/limits.hpp"

namespace cistern::engine::mpio {
namespace {

// Generous guesses at HDF5's metadata.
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
    reservation_.add(bytes, file_);
}

void SpaceCheck::reserve(const Attributes& attributes) {
    reservation_.add(bytes_of(attributes), file_);
}

}  // namespace cistern::engine::mpio

#include "write/engine/mpio/space_check.hpp"

#include "base/limits.hpp"

namespace cistern::engine::mpio {
namespace {

// Generous guesses at HDF5's metadata.
constexpr std::uint64_t object_bytes = 512;
constexpr std::uint64_t index_bytes = 4 * KiB;
constexpr std::uint64_t entry_bytes = 128;
/// For what those miss. At least half of it is always free.
constexpr std::uint64_t margin_bytes = 64 * KiB;

std::uint64_t add(std::uint64_t sum, std::uint64_t bytes) {
    return std::min(sum + std::min(bytes, limits::dataset_bytes), limits::dataset_bytes);
}

std::uint64_t bytes_of(const Attributes& attributes) {
    std::uint64_t bytes = 0;
    for (const auto& [owner, changes] : attributes) {
        bytes += entry_bytes * changes.removals().size();
        for (const format::Attribute& attribute : changes.values().all()) {
            bytes += entry_bytes + attribute.name.size() + attribute.value.bytes.size();
        }
    }
    return bytes;
}

}  // namespace

void SpaceCheck::reserve(const Round& round) {
    std::uint64_t bytes = 0;
    for (const Update& update : round.updates) {
        if (update.is_new) {
            bytes = add(
                bytes, object_bytes + update.name.size() + (update.is_chunked() ? index_bytes : 0));
        }
        bytes = add(add(bytes, update.added_bytes), bytes_of(update.attributes));
        if (update.is_chunked()) {
            bytes = add(bytes,
                        update.added_bytes / update.bytes_of(update.storage.chunk) * entry_bytes);
        }
    }
    expect(bytes);
}

void SpaceCheck::reserve(const Attributes& attributes) { expect(bytes_of(attributes)); }

void SpaceCheck::check_metadata() const {
    allocate_up_to(used_ + margin_bytes);
    if (file_ != nullptr) {
        file_->resize(used_);
    }
}

void SpaceCheck::expect(std::uint64_t bytes) {
    used_ = add(used_, bytes);
    if (used_ + margin_bytes / 2 > reserved_) {
        reserved_ = used_ + margin_bytes;
        allocate_up_to(reserved_);
    }
}

void SpaceCheck::allocate_up_to(std::uint64_t end) const {
    sys::check_size_limit(path_, end);
    if (const std::uint64_t size = file_ != nullptr ? file_->identity().size : end; size < end) {
        file_->allocate(size, end - size);
    }
}

}  // namespace cistern::engine::mpio

#include "format/encode/global_heap.hpp"

#include "base/limits.hpp"

namespace cistern::format {
namespace {

constexpr std::size_t least_collection_bytes = 4 * KiB;
/// A reader loads a whole collection for one object.
constexpr std::size_t full_collection_bytes = 32 * KiB;
constexpr std::size_t object_prefix_bytes = 16;
constexpr std::size_t alignment = 8;

void put_object_prefix(Bytes& out, std::uint32_t index, std::size_t bytes) {
    out.u16(index);
    out.zeros(6);  // A reference count, which libhdf5 leaves at 0, and reserved bytes.
    out.u64(bytes);
}

}  // namespace

GlobalHeapId GlobalHeap::add(std::span<const std::byte> object) {
    if (last_.index > 0 && out_.size() - start_ + object.size() > full_collection_bytes) {
        finish();
    }
    if (last_.index == 0) {
        last_.collection = out_.address();
        start_ = out_.begin("GCOL");
        out_.u32(1);  // The version, and reserved bytes.
        out_.u64(0);  // The collection's size.
    }
    put_object_prefix(out_, ++last_.index, object.size());
    out_.append(object);
    out_.zeros((alignment - object.size() % alignment) % alignment);
    return last_;
}

void GlobalHeap::finish() {
    if (last_.index == 0) {
        return;
    }
    // Object 0 is the free space. Its size includes its prefix.
    const std::size_t used = out_.size() - start_;
    const std::size_t bytes = std::max(used + object_prefix_bytes, least_collection_bytes);
    put_object_prefix(out_, 0, bytes - used);
    out_.zeros(bytes - used - object_prefix_bytes);
    out_.patch(start_ + 8, bytes, 8);
    last_ = {};
}

}  // namespace cistern::format

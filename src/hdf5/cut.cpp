#include "hdf5/cut.hpp"

#include "base/codec/pipeline.hpp"
#include "base/layout/chunk_grid.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"

#include <bit>
#include <set>

namespace cistern::h5 {
namespace {

constexpr std::string_view cut_chunk = "cut a chunk";

/// The numbers of the chunks that lose some of their elements, but not all.
std::set<std::uint64_t> cut_through(const Storage& storage, const Shape& shape) {
    Box kept{Shape::filled(shape.size(), 0), shape};
    std::ranges::transform(shape, storage.shape, kept.shape.begin(), std::ranges::min);
    const layout::ChunkGrid grid(storage.shape, storage.chunk);
    std::set<std::uint64_t> numbers;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] < storage.shape[axis] && shape[axis] % storage.chunk[axis] != 0) {
            Box edge = kept;
            edge.offset[axis] = shape[axis] - 1;
            edge.shape[axis] = 1;
            const std::vector<std::uint64_t> touched = grid.touching(edge);
            numbers.insert(touched.begin(), touched.end());
        }
    }
    return numbers;
}

void apply_all_filters(hid_t dataset, const Storage& storage, const Shape& offset,
                       const std::function<void()>& wait_for_all) {
    std::vector<std::byte> stored(stored_chunk_bytes(dataset, offset));
    if (stored.empty()) {
        return;
    }
    std::uint32_t skipped = 0;
    check(read_stored_chunk(dataset, offset, skipped, stored.data(), stored.size()), cut_chunk);
    if (skipped == 0) {
        return;
    }
    std::vector<std::byte> chunk(storage.chunk.elements() * H5Tget_size(stored_type(dataset)));
    codec::Decoder().decode(storage.pipeline, {stored, skipped}, chunk);

    codec::Encoder encoder;
    const codec::Encoded encoded = encoder.encode(storage.pipeline, chunk);
    const auto write = [&](std::span<const std::byte> bytes) {
        check(H5Dwrite_chunk(dataset, H5P_DEFAULT, encoded.skipped, to_extents(offset).data(),
                             bytes.size(), bytes.data()),
              cut_chunk);
    };
    wait_for_all();
    if (encoded.bytes.size() == stored.size()) {
        stored.emplace_back();  // Here too, the mask changes only along with the size.
        write(stored);
    }
    write(encoded.bytes);
    wait_for_all();
}

}  // namespace

void prepare_cut(hid_t dataset, const Shape& shape, const std::function<void()>& wait_for_all) {
    const Storage storage = storage_of(dataset);
    if (storage.pipeline.empty() || !codec::is_supported(storage.pipeline)) {
        return;
    }
    const layout::ChunkGrid grid(storage.shape, storage.chunk);
    for (const std::uint64_t number : cut_through(storage, shape)) {
        apply_all_filters(dataset, storage, grid.box(number).offset, wait_for_all);
    }
}

Properties access_for_cut(hid_t dataset, const Shape& shape) {
    // No two chunks share a slot of the cache if each axis has a power of two of them.
    constexpr std::uint64_t most_slots = (1U << 24U) + 1;
    const Storage storage = storage_of(dataset);
    std::uint64_t slots = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::uint64_t chunks =
            std::max(shape[axis], storage.shape[axis]) / storage.chunk[axis] + 1;
        slots = std::min(slots * std::bit_ceil(std::min(chunks, most_slots)), most_slots);
    }
    Properties access = make_properties(H5P_DATASET_ACCESS);
    check(H5Pset_chunk_cache(access, slots, SIZE_MAX / 2, H5D_CHUNK_CACHE_W0_DEFAULT), cut_chunk);
    return access;
}

}  // namespace cistern::h5

#include "write/engine/chunk_records.hpp"

#include "base/codec/fletcher32.hpp"
#include "base/message.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/listed_file.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"

namespace cistern::engine {
namespace {

using codec::ChunkLocation;

/// Puts all of HDF5's changes into the image, where an `h5::ChunkIndex` sees them.
void flush(hid_t object) { h5::check(H5Fflush(object, H5F_SCOPE_LOCAL), "update the metadata"); }

/// Visits the stored chunks that reach past the edge of `shape`: those that a cut rewrites.
void for_each_at_edge(hid_t dataset, const Shape& chunk, const Shape& shape,
                      const std::function<void(const h5::Image&, const ChunkLocation&)>& visit) {
    flush(dataset);
    const h5::ChunkIndex index(dataset);
    index.for_each([&](const Shape& offset, const ChunkLocation& location) {
        bool is_kept = true;
        bool overhangs = false;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            is_kept = is_kept && offset[axis] < shape[axis];
            overhangs = overhangs || offset[axis] + chunk[axis] > shape[axis];
        }
        if (is_kept && overhangs) {
            visit(index.image(), location);
        }
    });
}

codec::ZeroCheck load(hid_t dataset, const Storage& storage) {
    const h5::ChunkIndex index(dataset);
    if (const std::optional<codec::ZeroCheck> zeros = index.chunks().zero_check()) {
        index.chunks().check();
        return *zeros;
    }
    return {storage.pipeline.size(), adopt_chunks(dataset, storage)};
}

}  // namespace

void ChunkRecords::forget(const std::string& path) {
    datasets_.erase(path);
    datasets_.erase(datasets_.lower_bound(path + '/'),
                    datasets_.lower_bound(path + static_cast<char>('/' + 1)));
}

void ChunkRecords::before(hid_t group, const Update& update) {
    is_cut_ = false;
    if (!h5::is_checksummed(update.storage)) {
        return;
    }
    if (update.is_new) {
        datasets_[update.name] = {update.storage.pipeline.size()};
        return;
    }
    const bool is_known = datasets_.contains(update.name);
    if (is_known && !update.resized) {
        return;
    }
    try {
        const h5::Object dataset = h5::open_object(group, update.name);
        const Storage old = h5::storage_of(dataset);
        if (!is_known) {
            datasets_[update.name] = load(dataset, old);
        }
        is_cut_ =
            update.resized && !std::ranges::equal(old.shape, *update.resized, std::less_equal());
        if (is_cut_) {
            for_each_at_edge(dataset, old.chunk, *update.resized,
                             [&](auto& image, auto& chunk) { check(update, image, chunk); });
        }
    } catch (const FormatError&) {
        Failure::current().in("dataset " + quote(update.name)).raise();
    }
}

void ChunkRecords::after(hid_t dataset, const Update& update) {
    if (is_cut_ && update.resized) {
        codec::ZeroCheck& zeros = datasets_.at(update.name);
        for_each_at_edge(
            dataset, update.storage.chunk, *update.resized, [&](auto& image, auto& chunk) {
                zeros.has_zero_chunks =
                    zeros.has_zero_chunks || h5::has_zero_checksum(zeros, image, chunk);
            });
    }
}

void ChunkRecords::note_written(const Update& update, std::uint64_t address) {
    if (h5::is_checksummed(update.storage)) {
        written_.insert(address);
    }
}

void ChunkRecords::check(const Update& update, const h5::Image& image,
                         const ChunkLocation& chunk) const {
    const auto known = datasets_.find(update.name);
    if (known != datasets_.end() && !written_.contains(chunk.address)) {
        h5::check_zeros(known->second, image, chunk);
    }
}

void ChunkRecords::store(hid_t group) const {
    if (!datasets_.empty()) {
        flush(group);
    }
    for (const auto& [name, zeros] : datasets_) {
        const h5::Object dataset = h5::open_object(group, name);
        h5::write_chunk_record(dataset, h5::storage_of(dataset), zeros.has_zero_chunks);
    }
}

bool adopt_chunks(hid_t dataset, const Storage& storage) {
    const h5::ChunkIndex index(dataset);
    const h5::Image& image = index.image();
    codec::ZeroCheck zeros{storage.pipeline.size()};
    std::vector<std::pair<Shape, ChunkLocation>> unprotected;
    index.for_each([&](const Shape& offset, const ChunkLocation& chunk) {
        zeros.has_zero_chunks = zeros.has_zero_chunks || h5::has_zero_checksum(zeros, image, chunk);
        if (zeros.skips_checksum(chunk)) {
            unprotected.emplace_back(offset, chunk);
        }
    });
    // Parallel HDF5 keeps the filter mask of a chunk that it rewrites.
    for (const auto& [offset, chunk] : unprotected) {
        std::vector<std::byte> bytes = image.bytes_at(chunk.address, chunk.size);
        if (!codec::are_zeros(bytes)) {
            bytes.resize(bytes.size() + codec::checksum_bytes);
            codec::append_fletcher32(bytes);
            h5::check(H5Dwrite_chunk(dataset, H5P_DEFAULT, chunk.skipped & ~zeros.checksum_bit(),
                                     h5::to_extents(offset).data(), bytes.size(), bytes.data()),
                      "add a checksum");
        }
    }
    return zeros.has_zero_chunks;
}

}  // namespace cistern::engine

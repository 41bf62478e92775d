#include "hdf5/chunk_index.hpp"

#include "base/codec/fletcher32.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/listed_file.hpp"

namespace cistern::h5 {

ChunkIndex::ChunkIndex(hid_t dataset)
    : file_(dataset),
      object_(file_.object(dataset)),
      dataset_(format::decode::read_dataset(object_)),
      chunks_(object_, dataset_) {}

void ChunkIndex::for_each(const format::decode::ChunkIndex::Visitor& visit) const {
    if (chunks_.needs_record()) {
        chunks_.unchecked().for_each(visit);
    }
}

bool is_checksummed(const Storage& storage) noexcept {
    return !storage.chunk.empty() && format::decode::ends_with_checksum(storage.pipeline);
}

bool has_zero_checksum(const codec::ZeroCheck& zeros, const Image& image,
                       const ChunkLocation& chunk) {
    return !zeros.skips_checksum(chunk) && chunk.size >= codec::checksum_bytes &&
           codec::are_zeros(image.bytes_at(chunk.address + chunk.size - codec::checksum_bytes,
                                           codec::checksum_bytes));
}

void check_zeros(const codec::ZeroCheck& zeros, const Image& image, const ChunkLocation& chunk) {
    if (zeros.skips_checksum(chunk) || has_zero_checksum(zeros, image, chunk)) {
        zeros.check(chunk, image.bytes_at(chunk.address, chunk.size));
    }
}

void write_chunk_record(hid_t dataset, const Storage& storage, bool has_zero_chunks) {
    const ChunkIndex index(dataset);
    if (!index.chunks().needs_record()) {
        return;
    }
    std::uint64_t count = 0;
    index.for_each([&](const Shape& /*offset*/, const ChunkLocation& /*chunk*/) { ++count; });
    codec::ChunkRecord record(storage.shape, count);
    record.has_zero_chunks = has_zero_chunks;
    index.for_each(
        [&](const Shape& offset, const ChunkLocation& chunk) { record.add(offset, chunk); });
    std::string comment(codec::without_record(comment_of(dataset)));
    if (!comment.empty()) {
        comment.push_back('\n');
    }
    comment += record.text();
    check(H5Oset_comment(dataset, comment.c_str()), "record the chunks");
}

}  // namespace cistern::h5

#include "hdf5/zero_check.hpp"

#include "base/codec/fletcher32.hpp"
#include "hdf5/fields.hpp"

namespace cistern::h5 {

using codec::are_zeros;
using codec::ChunkLocation;

bool ZeroCheck::has_zero_checksum(const Image& image, const ChunkLocation& chunk) const {
    return !skips_checksum(chunk) && chunk.size >= codec::checksum_bytes &&
           are_zeros(bytes_at(image, chunk.address + chunk.size - codec::checksum_bytes,
                              codec::checksum_bytes));
}

void ZeroCheck::check(const ChunkLocation& chunk, std::span<const std::byte> stored) const {
    if (skips_checksum(chunk) && !are_zeros(stored)) {
        throw FormatError("a chunk of zeros is damaged");
    }
    if (!skips_checksum(chunk) && !has_zero_chunks && are_zeros(stored)) {
        throw FormatError("a chunk has been overwritten with zeros, its checksum included");
    }
}

void ZeroCheck::check(const Image& image, const ChunkLocation& chunk) const {
    if (skips_checksum(chunk) || has_zero_checksum(image, chunk)) {
        check(chunk, bytes_at(image, chunk.address, chunk.size));
    }
}

}  // namespace cistern::h5

#include "base/codec/zero_check.hpp"

#include "base/codec/bytes.hpp"

namespace cistern::codec {

void ZeroCheck::check(const ChunkLocation& chunk, std::span<const std::byte> stored) const {
    if (skips_checksum(chunk) && !are_zeros(stored)) {
        throw FormatError("a chunk of zeros is damaged");
    }
    if (!skips_checksum(chunk) && !has_zero_chunks && are_zeros(stored)) {
        throw FormatError("a chunk has been overwritten with zeros, its checksum included");
    }
}

}  // namespace cistern::codec

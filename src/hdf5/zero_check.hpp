/// \file
/// Telling a chunk of zeros from one that damage has zeroed. The Fletcher-32 of zeros is 0, so both
/// would pass it. `codec::Encoder` therefore stores zeros without a checksum, and says so in the
/// filter mask, which the dataset's `codec::ChunkRecord` protects.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "hdf5/image.hpp"

namespace cistern::h5 {

/// For the chunks of one dataset that has a record.
struct ZeroCheck {
    std::size_t filters = 1;       ///< The last of them is Fletcher-32.
    bool has_zero_chunks = false;  ///< As in the record.

    [[nodiscard]] std::uint32_t checksum_bit() const noexcept { return 1U << (filters - 1); }
    [[nodiscard]] bool skips_checksum(const codec::ChunkLocation& chunk) const noexcept {
        return (chunk.skipped & checksum_bit()) != 0;
    }

    /// Whether the chunk has a checksum, and that is 0.
    [[nodiscard]] bool has_zero_checksum(const Image& image,
                                         const codec::ChunkLocation& chunk) const;

    /// \throws FormatError if the `stored` bytes are zeros and must not be, or the reverse.
    void check(const codec::ChunkLocation& chunk, std::span<const std::byte> stored) const;

    /// The same, reading no more of the chunk than that takes.
    void check(const Image& image, const codec::ChunkLocation& chunk) const;
};

}  // namespace cistern::h5

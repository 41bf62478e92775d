/// \file
/// Telling a chunk of zeros from one that damage has zeroed. The Fletcher-32 of zeros is 0, so both
/// would pass it. Version 1.1.0 therefore stored zeros without a checksum, and said so in the
/// filter mask.
#pragma once

#include "base/codec/chunk_record.hpp"

#include <span>

namespace cistern::codec {

/// For the chunks of one dataset that has a record.
struct ZeroCheck {
    std::size_t filters = 1;       ///< The last of them is Fletcher-32.
    bool has_zero_chunks = false;  ///< As in the record.

    [[nodiscard]] std::uint32_t checksum_bit() const noexcept { return 1U << (filters - 1); }
    [[nodiscard]] bool skips_checksum(const ChunkLocation& chunk) const noexcept {
        return (chunk.skipped & checksum_bit()) != 0;
    }

    /// \throws FormatError if the `stored` bytes are zeros and must not be, or the reverse.
    void check(const ChunkLocation& chunk, std::span<const std::byte> stored) const;
};

}  // namespace cistern::codec

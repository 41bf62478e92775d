/// \file
/// What version 1.1.0 has noted of a dataset with checksums, in the last line of its comment. Other
/// programs do not update it when they change the dataset. Cistern takes it away when it does.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cistern::codec {

/// A chunk's entry in the index.
struct ChunkLocation {
    std::uint64_t address = 0;  ///< From the start of the file, any user block included.
    std::uint64_t size = 0;
    std::uint32_t skipped = 0;  ///< The filter mask.
};

struct ChunkRecord {
    [[nodiscard]] static std::optional<ChunkRecord> parse(std::string_view comment);

    std::uint64_t count = 0;  ///< Of the stored chunks.
    /// Whether a chunk may be all zeros, its checksum included. Otherwise such a chunk is damage.
    bool has_zero_chunks = false;
};

/// A comment without its record.
[[nodiscard]] std::string_view without_record(std::string_view comment);

}  // namespace cistern::codec

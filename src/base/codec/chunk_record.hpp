/// \file
/// What protects the chunk index of a dataset with checksums.
///
/// HDF5 gives a version 1 B-tree no checksum. So Cistern keeps digests of its entries in the
/// dataset's comment, which lies in the object header and is covered by that header's checksum.
/// Other programs ignore the comment, and do not update it when they change the dataset.
#pragma once

#include <cistern/shape.hpp>

#include <optional>
#include <span>
#include <string_view>

namespace cistern::codec {

/// A chunk's entry in the index.
struct ChunkLocation {
    std::uint64_t address = 0;  ///< From the start of the file, any user block included.
    std::uint64_t size = 0;
    std::uint32_t skipped = 0;  ///< The filter mask.
};

/// The position of a chunk's first element in the dataset.
using ChunkOffset = std::span<const std::uint64_t>;

/// The digest of several entries is the sum of theirs, modulo 2^64.
[[nodiscard]] std::uint64_t digest_of(ChunkOffset offset, const ChunkLocation& chunk) noexcept;

/// A large index is cut into sections along the first axis, each with a digest of its own, so that
/// a reader need only check those that it uses.
struct ChunkRecord {
    ChunkRecord() = default;
    /// Empty, with sections that suit about `chunks` chunks in a dataset of this shape.
    ChunkRecord(const Shape& shape, std::uint64_t chunks);

    /// Chunks may come in any order.
    void add(ChunkOffset offset, const ChunkLocation& chunk);

    /// The last section also has all rows after it.
    [[nodiscard]] std::size_t section_of(std::uint64_t row) const noexcept;
    [[nodiscard]] std::uint64_t total_digest() const noexcept;

    /// One line of under 40 KB.
    [[nodiscard]] std::string text() const;
    /// The record in the last line of a comment, if there is one.
    [[nodiscard]] static std::optional<ChunkRecord> parse(std::string_view comment);

    std::uint64_t count = 0;
    std::uint64_t stored_bytes = 0;
    /// Whether libhdf5 has stored a chunk that is all zeros, its checksum included. `Encoder` never
    /// does, so in other datasets such a chunk is damage.
    bool has_zero_chunks = false;
    std::uint64_t section_rows = 1;
    std::vector<std::uint64_t> digests = {0};  ///< By section.
};

/// A comment without its record.
[[nodiscard]] std::string_view without_record(std::string_view comment);

}  // namespace cistern::codec

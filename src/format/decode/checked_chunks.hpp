/// \file
/// Finding a dataset's chunks in an index that is checked against its `codec::ChunkRecord`.
#pragma once

#include "base/codec/zero_check.hpp"
#include "format/decode/chunk_index.hpp"

#include <atomic>

namespace cistern::format::decode {

/// Whether datasets with these filters get a record: the last one is Fletcher-32.
[[nodiscard]] bool ends_with_checksum(const Pipeline& pipeline) noexcept;

/// An index differs from its record after h5py has written to the dataset or resized it, and after
/// h5repack has copied it. That passes. But libhdf5 leaves a well-formed tree, clears the entries
/// that it removes, and changes no chunk's position or filter mask by itself. Any other difference
/// is a `FormatError`.
class CheckedChunks {
public:
    /// `dataset` is that of `object`, and must outlive this. \pre Its layout is `Chunked`.
    CheckedChunks(const Object& object, const Dataset& dataset);

    [[nodiscard]] const ChunkIndex& unchecked() const noexcept { return index_; }

    /// Whether the index is a B-tree of version 1. The newer ones have checksums, and no record.
    [[nodiscard]] bool needs_record() const noexcept;

    /// As `ChunkIndex::for_each`. It first checks the sections of the record that the box meets.
    void for_each(const Box& box, const ChunkIndex::Visitor& visit) const;

    /// Checks all of the index against the record, if there is one. That includes the parts of the
    /// tree that only other readers use.
    void check() const;

    /// Nothing unless the dataset has a record.
    [[nodiscard]] std::optional<codec::ZeroCheck> zero_check() const;

private:
    void check_section(std::size_t section) const;

    const File& file_;
    const Dataset& dataset_;
    ChunkIndex index_;
    std::optional<codec::ChunkRecord> record_;
    mutable std::vector<std::atomic<bool>> is_checked_;  ///< By section.
};

}  // namespace cistern::format::decode

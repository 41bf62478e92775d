/// \file
/// The chunks of a dataset that libhdf5 has open, as the decoder finds them. HDF5 1.10 cannot list
/// them in linear time, and no version checks their index.
#pragma once

#include "format/decode/checked_chunks.hpp"
#include "hdf5/decoded_file.hpp"

namespace cistern::h5 {

/// For a chunked dataset in a file that was opened with `driver_access`, and has been flushed since
/// the dataset last changed. Damage is a `FormatError`.
class ChunkIndex {
public:
    explicit ChunkIndex(hid_t dataset);

    [[nodiscard]] const Image& image() const noexcept { return file_.image(); }
    [[nodiscard]] const format::decode::CheckedChunks& chunks() const noexcept { return chunks_; }

    /// Visits the stored chunks, unchecked, if the index is of the kind that needs a record.
    void for_each(const format::decode::ChunkIndex::Visitor& visit) const;

private:
    DecodedFile file_;
    format::decode::Object object_;
    format::decode::Dataset dataset_;
    format::decode::CheckedChunks chunks_;
};

/// Whether datasets that are stored like this get a `codec::ChunkRecord`.
[[nodiscard]] bool is_checksummed(const Storage& storage) noexcept;

/// Whether the chunk has a checksum, and that is 0.
[[nodiscard]] bool has_zero_checksum(const codec::ZeroCheck& zeros, const Image& image,
                                     const codec::ChunkLocation& chunk);

/// As `zeros.check`, reading no more of the chunk than that takes.
void check_zeros(const codec::ZeroCheck& zeros, const Image& image,
                 const codec::ChunkLocation& chunk);

/// Replaces a dataset's record by that of its index as it is, and keeps the rest of its comment.
/// \pre `is_checksummed(storage)`, and the file has been flushed since the dataset last changed.
void write_chunk_record(hid_t dataset, const Storage& storage, bool has_zero_chunks);

}  // namespace cistern::h5

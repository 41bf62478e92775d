/// \file
/// Finding a dataset's chunks, in an index that is checked against its `codec::ChunkRecord`.
#pragma once

#include "base/storage.hpp"
#include "hdf5/chunk_tree.hpp"
#include "hdf5/zero_check.hpp"

namespace cistern::h5 {

/// For a chunked dataset in a file that was opened with `driver_access`. The dataset must stay open
/// and unchanged. Damage is a `FormatError`.
class ChunkIndex {
public:
    ChunkIndex(hid_t dataset, const Storage& storage);

    /// The chunk that starts at `offset`; nothing if it has no storage.
    [[nodiscard]] std::optional<codec::ChunkLocation> find(const Shape& offset);

    /// Checks all of the index against the record, if there is one.
    void check();

    /// Whether `for_each` works: not for the indexes that HDF5 1.10 has introduced.
    [[nodiscard]] bool can_list() const noexcept { return tree_.has_value(); }

    /// Visits the chunks within the dataset's shape, in C order.
    void for_each(const ChunkTree::Visitor& visit);

    /// Nothing unless the dataset has a record.
    [[nodiscard]] std::optional<ZeroCheck> zero_check() const;

private:
    void check_section(std::size_t section);

    hid_t dataset_;
    Shape shape_;
    std::size_t filters_;
    std::optional<ChunkTree> tree_;
    std::optional<codec::ChunkRecord> record_;
    std::vector<bool> is_checked_;  ///< By section.
};

/// Whether datasets that are stored like this get a record: their last filter is Fletcher-32.
[[nodiscard]] bool is_checksummed(const Storage& storage) noexcept;

/// Replaces a dataset's record by that of its index as it is, and keeps the rest of its comment.
/// \pre `is_checksummed(storage)`, and the file has been flushed since the dataset last changed.
void write_chunk_record(hid_t dataset, const Storage& storage, bool has_zero_chunks);

}  // namespace cistern::h5

/// \file
/// Keeping the `codec::ChunkRecord`s up to date, where libhdf5 builds the chunk indexes.
#pragma once

#include "hdf5/chunk_index.hpp"
#include "write/engine/backend.hpp"

#include <map>
#include <unordered_set>

namespace cistern::engine {

/// Follows the datasets with checksums that an iteration creates or changes. What they held is
/// checked first, or the new record would vouch for old damage. Each `group` is the iteration's, in
/// a file that was opened with `h5::driver_access`.
class ChunkRecords {
public:
    /// The object at `path`, and all below it, is gone.
    void forget(const std::string& path);

    /// Before and after the update has created or resized its dataset. \throws FormatError
    void before(hid_t group, const Update& update);
    void after(hid_t dataset, const Update& update);

    /// The ranks write the chunk at `address` themselves, so this rank may not see its bytes yet.
    void note_written(const Update& update, std::uint64_t address);

    /// For a stored chunk that is about to be merged with new elements. \throws FormatError
    void check(const Update& update, const h5::Image& image,
               const codec::ChunkLocation& chunk) const;

    /// Writes the records, once all chunks have their places.
    void store(hid_t group) const;

private:
    std::map<std::string, codec::ZeroCheck> datasets_;
    std::unordered_set<std::uint64_t> written_;
    bool is_cut_ = false;  ///< By the current update.
};

/// Reads every chunk's checksum, for a dataset that libhdf5 itself has written and that is to get
/// a record. Gives one to each chunk that lacks it and is not zeros. Returns `has_zero_chunks`.
[[nodiscard]] bool adopt_chunks(hid_t dataset, const Storage& storage);

}  // namespace cistern::engine

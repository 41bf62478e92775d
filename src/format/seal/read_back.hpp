/// \file
/// From what the writers have recorded to one extent for each byte in use.
#pragma once

#include "format/seal/extent.hpp"

namespace cistern::seal {

using Read = format::decode::PagedSource::Read;

/// Sets the digests of extents, which ascend, to those of the bytes that `read` gives.
void hash_extents(std::span<Extent> extents, std::size_t threads, const Read& read);

/// What is known of the bytes for which no writer has a digest. The first list that has one counts.
struct Surroundings {
    FileRanges unused = {};  ///< They get no extent, even if they have been written.
    /// They are read back, as are all that have been written. No extent spans two of these ranges.
    std::vector<FileRange> kept = {};
    std::vector<FileRange> zeros = {};

    void add(const Surroundings& more) {
        kept.insert(kept.end(), more.kept.begin(), more.kept.end());
        zeros.insert(zeros.end(), more.zeros.begin(), more.zeros.end());
    }
};

/// Extents that ascend and do not overlap. Those that must be read back are still `unhashed`.
[[nodiscard]] Extents settle(Extents records, const Surroundings& surroundings);

/// Gives those their digests.
void read_back(std::span<Extent> extents, std::size_t threads, const Read& read);

}  // namespace cistern::seal

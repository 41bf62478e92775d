/// \file
/// Reading from an array that lies in the file as it is: a contiguous dataset or a plain chunk.
#pragma once

#include "base/limits.hpp"
#include "format/seal/checked_file.hpp"
#include "read/memory.hpp"
#include "read/target.hpp"

namespace cistern::reader {

/// The kernel copies shorter runs more slowly than two copies through the slab take.
inline constexpr std::uint64_t long_run_bytes = 4 * KiB;

/// The largest part of a view that is best read in one piece: it spans no long gap, and stays in
/// the cache.
[[nodiscard]] Shape slab_of(const layout::View& view);

/// About how many bytes of the file it takes to read a view: with short gaps, and whole extents.
[[nodiscard]] std::uint64_t bytes_to_read(const layout::View& view, bool is_sealed);

/// Delivers `part` of the target's box. `stored` is the place of its elements in `file`.
/// Long runs go straight to the caller's memory, all else through `slab`, which stays in the cache.
void read_extent(const seal::CheckedFile& file, const layout::View& stored, const Box& part,
                 const Target& target, Scratch& slab);

}  // namespace cistern::reader

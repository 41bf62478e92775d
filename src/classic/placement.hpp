/// \file
/// Where the ranks' blocks go in a new dataset. Pure: no MPI, no HDF5.
#pragma once

#include "write/layout/arrange.hpp"

namespace cistern::classic {

/// One rank's block, as all ranks learn it.
struct RankBlock {
    Box box;
    bool has_values = false;  ///< It has elements, and a buffer.
};

/// Lays the blocks out on a process grid, and sets their offsets. A rank without elements may leave
/// a hole. \throws MismatchError, UsageError
[[nodiscard]] layout::Decomposition arrange_on_grid(const Shape& grid,
                                                    std::vector<RankBlock>& blocks);

/// Takes the blocks that have values at their offsets. \throws UsageError if they overlap.
[[nodiscard]] layout::Decomposition arrange_in_place(const Shape& global,
                                                     const std::vector<RankBlock>& blocks);

/// For each rank, the lowest one that gives values for the very same box; by default itself.
[[nodiscard]] std::vector<std::size_t> first_with_same_box(const std::vector<RankBlock>& blocks);

/// Every dataset with elements is chunked, as the format demands.
[[nodiscard]] Shape choose_chunk(const layout::Decomposition& decomposition,
                                 std::size_t element_bytes, bool is_parallel);

/// For a dataset of one axis that starts with `count` elements and grows.
[[nodiscard]] Shape growing_chunk(std::uint64_t count, std::size_t element_bytes);

/// No less than what the chunks and their index take in a file.
[[nodiscard]] std::uint64_t stored_bytes(const Shape& shape, const Shape& chunk,
                                         std::size_t element_bytes);

}  // namespace cistern::classic

#include "classic/placement.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "write/layout/chunking.hpp"
#include "write/layout/tile_grid.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace cistern::classic {
namespace {

constexpr std::uint64_t least_growing_bytes = 4 * KiB;
constexpr std::uint64_t least_bytes = 64 * KiB;
/// The size of HDF5's chunk cache, through which a serial collector writes.
constexpr std::uint64_t cached_bytes = 1 * MiB;
constexpr std::uint64_t most_bytes = 4 * MiB;

layout::Decomposition arrange(layout::Placement placement, const Shape& frame,
                              const std::vector<RankBlock>& blocks) {
    layout::Arranger arranger(static_cast<int>(blocks.size()));
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
        layout::Contribution given{placement, frame, frame.size(), {}};
        if (placement == layout::Placement::tiled) {
            given.add({Shape::filled(frame.size(), 0), blocks[rank].box.shape});
        } else if (blocks[rank].has_values) {
            given.add(blocks[rank].box);
        }
        arranger.add(static_cast<int>(rank), given);
    }
    return arranger.finish();
}

/// Halves extents that overhang the dataset by much, and then the slowest, until it is small
/// enough.
Shape powers_of_two(const Shape& shape, std::size_t element_bytes, std::uint64_t limit_bytes) {
    Shape chunk = shape;
    std::ranges::transform(shape, chunk.begin(), std::bit_floor<std::uint64_t>);
    const auto bytes = [&] { return chunk.elements() * element_bytes; };
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto overhang = [&] {
            return (chunk[axis] - shape[axis] % chunk[axis]) % chunk[axis];
        };
        while (bytes() >= 2 * least_bytes && overhang() > shape[axis] / 8) {
            chunk[axis] /= 2;
        }
    }
    for (std::uint64_t& extent : chunk) {
        while (bytes() > limit_bytes && extent > 1) {
            extent /= 2;
        }
    }
    return chunk;
}

}  // namespace

layout::Decomposition arrange_on_grid(const Shape& grid, std::vector<RankBlock>& blocks) {
    layout::BoxList given(grid.size());
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
        given.push_back(static_cast<int>(rank), Shape::filled(grid.size(), 0),
                        blocks[rank].box.shape);
    }
    layout::TileGrid tiles(given, grid);
    for (int rank = 0; RankBlock & each : blocks) {
        // A rank without elements gets its whole tile, which then stays unwritten.
        const Box& tile = tiles.tile_of(rank++);
        each.box = {tile.offset, each.box.shape.elements() == 0 ? tile.shape : each.box.shape};
    }
    return arrange(layout::Placement::tiled, grid, blocks);
}

layout::Decomposition arrange_in_place(const Shape& global, const std::vector<RankBlock>& blocks) {
    return arrange(layout::Placement::placed, global, blocks);
}

std::vector<std::size_t> first_with_same_box(const std::vector<RankBlock>& blocks) {
    const auto before = [](const Shape* left, const Shape* right) {
        return std::ranges::lexicographical_compare(*left, *right);
    };
    std::map<const Shape*, std::size_t, decltype(before)> by_offset;
    std::vector<std::size_t> first(blocks.size());
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
        const Box& box = blocks[rank].box;
        const std::size_t other =
            blocks[rank].has_values ? by_offset.try_emplace(&box.offset, rank).first->second : rank;
        first[rank] = blocks[other].box == box ? other : rank;
    }
    return first;
}

Shape choose_chunk(const layout::Decomposition& decomposition, std::size_t element_bytes,
                   bool is_parallel) {
    const Shape& shape = decomposition.shape;
    if (shape.elements() == 0) {
        return {};
    }
    if (!is_parallel || shape.size() == 1 || shape.elements() * element_bytes <= cached_bytes) {
        return powers_of_two(shape, element_bytes, is_parallel ? most_bytes : cached_bytes);
    }
    // Powers of two would cut the ranks' blocks into rows that are written one by one.
    const Shape fitted = layout::choose_chunks(
        decomposition, {.element_bytes = element_bytes, .for_parallel_hdf5 = true});
    return layout::cell_shape(shape, fitted, element_bytes);
}

Shape growing_chunk(std::uint64_t count, std::size_t element_bytes) {
    return powers_of_two({std::max(count, least_growing_bytes / element_bytes)}, element_bytes,
                         cached_bytes);
}

std::uint64_t stored_bytes(const Shape& shape, const Shape& chunk, std::size_t element_bytes) {
    constexpr std::uint64_t index_bytes = 1 * KiB;
    constexpr std::uint64_t entry_bytes = 128;
    if (chunk.empty()) {
        return 0;
    }
    return index_bytes + layout::ChunkGrid(shape, chunk).count() *
                             (chunk.elements() * element_bytes + entry_bytes);
}

}  // namespace cistern::classic

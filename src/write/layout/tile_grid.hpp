/// \file
/// Where each rank's tile lies, when the ranks form a grid.
#pragma once

#include "base/layout/box_list.hpp"

namespace cistern::layout {

/// `sum + extent`, for blocks that follow each other. \throws UsageError beyond 2^62.
[[nodiscard]] std::uint64_t add_extent(std::uint64_t sum, std::uint64_t extent);

/// A row of the grid is as wide as its first tile that has elements, or else as its widest empty
/// one.
class TileGrid {
public:
    /// `grid` has the number of ranks along each axis. A tile's offset is as in `LocalBlock`.
    TileGrid(const BoxList& tiles, const Shape& grid);

    /// Of all tiles together.
    [[nodiscard]] Shape shape() const;

    /// The number of a tile's place on the grid, in C order: its rank, unless it states
    /// coordinates.
    [[nodiscard]] int place_of(const BoxList& tiles, std::size_t tile) const;

    /// The box between the grid's lines, whatever has been given there. Valid until the next call.
    [[nodiscard]] const Box& tile_of(int place);

private:
    /// Sets `place_` to the coordinates of the place with this number.
    void locate(int place);

    Shape grid_;
    /// For each axis, where each row starts, and where the last one ends.
    std::vector<std::vector<std::uint64_t>> lines_;
    Shape place_;
    Box tile_;
};

}  // namespace cistern::layout

#include "write/layout/tile_grid.hpp"

#include "base/limits.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::layout {

std::uint64_t add_extent(std::uint64_t sum, std::uint64_t extent) {
    if (sum > limits::dataset_bytes || extent > limits::dataset_bytes - sum) {
        throw UsageError("the blocks add up to more than 2^62 elements along one axis");
    }
    return sum + extent;
}

TileGrid::TileGrid(const BoxList& tiles, const Shape& grid)
    : grid_(grid), place_(grid), tile_{grid, grid} {
    std::vector<std::vector<bool>> settled;
    for (const std::uint64_t rows : grid) {
        lines_.emplace_back(rows + 1, 0);
        settled.emplace_back(rows, false);
    }
    for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
        locate(place_of(tiles, tile));
        const bool has_elements = tiles.elements(tile) > 0;
        for (std::size_t axis = 0; axis < grid.size(); ++axis) {
            if (!settled[axis][place_[axis]]) {
                std::uint64_t& width = lines_[axis][place_[axis] + 1];
                width = std::max(has_elements ? 0 : width, tiles.shape(tile)[axis]);
                settled[axis][place_[axis]] = has_elements;
            }
        }
    }
    for (auto& line : lines_) {
        for (std::size_t row = 1; row < line.size(); ++row) {
            line[row] = add_extent(line[row - 1], line[row]);
        }
    }
}

Shape TileGrid::shape() const {
    Shape extents = grid_;
    std::ranges::transform(lines_, extents.begin(), [](auto& line) { return line.back(); });
    return extents;
}

int TileGrid::place_of(const BoxList& tiles, std::size_t tile) const {
    const BoxList::Numbers coordinates = tiles.offset(tile);
    if (coordinates[0] == 0) {
        return tiles.ranks()[tile];
    }
    std::uint64_t place = 0;
    for (std::size_t axis = 0; axis < grid_.size(); ++axis) {
        place = place * grid_[axis] + coordinates[axis] - 1;
    }
    return static_cast<int>(place);
}

const Box& TileGrid::tile_of(int place) {
    locate(place);
    for (std::size_t axis = 0; axis < place_.size(); ++axis) {
        tile_.offset[axis] = lines_[axis][place_[axis]];
        tile_.shape[axis] = lines_[axis][place_[axis] + 1] - tile_.offset[axis];
    }
    return tile_;
}

void TileGrid::locate(int place) {
    auto rest = static_cast<std::uint64_t>(place);
    for (std::size_t axis = grid_.size(); axis-- > 0;) {
        place_[axis] = rest % grid_[axis];
        rest /= grid_[axis];
    }
}

}  // namespace cistern::layout

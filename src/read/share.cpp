#include "read/share.hpp"

#include "base/message.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

/// Descending.
std::vector<std::uint64_t> prime_factors(std::uint64_t number) {
    std::vector<std::uint64_t> factors;
    for (std::uint64_t factor = 2; factor * factor <= number; ++factor) {
        for (; number % factor == 0; number /= factor) {
            factors.push_back(factor);
        }
    }
    if (number > 1) {
        factors.push_back(number);
    }
    std::ranges::reverse(factors);
    return factors;
}

/// Replaces the zeros of `wanted`: each factor of the ranks that are left over goes to the axis
/// along which the tiles are longest, and to the slowest of several such axes.
Shape complete_grid(const Shape& shape, const Shape& wanted, std::uint64_t ranks) {
    Shape grid = wanted;
    std::vector<std::size_t> free_axes;
    std::uint64_t left = ranks;  // 0 once a count has not divided it.
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
        if (grid[axis] == 0) {
            grid[axis] = 1;
            free_axes.push_back(axis);
        }
        left = left % grid[axis] == 0 ? left / grid[axis] : 0;
    }
    if (left == 0 || (left > 1 && free_axes.empty())) {
        throw UsageError(concat("expected a grid of ", ranks, " ranks, received ", wanted));
    }
    const auto tile_length = [&](std::size_t axis) { return shape[axis] / grid[axis]; };
    for (const std::uint64_t factor : prime_factors(left)) {
        grid[*std::ranges::max_element(free_axes, {}, tile_length)] *= factor;
    }
    return grid;
}

}  // namespace

Box share_of(const Shape& shape, const Shape& grid, const CommRank& self) {
    grid.validate("the grid");
    if (grid.size() > shape.size()) {
        throw UsageError(
            concat("expected a grid of at most ", shape.size(), " axes, received ", grid));
    }
    Box box{Shape::filled(shape.size(), 0), shape};
    if (self.rank == Error::no_rank) {
        return box;
    }
    const Shape counts = complete_grid(shape, grid, static_cast<std::uint64_t>(self.size));
    auto rest = static_cast<std::uint64_t>(self.rank);
    for (std::size_t axis = counts.size(); axis-- > 0; rest /= counts[axis]) {
        const std::uint64_t place = rest % counts[axis];
        const std::uint64_t least = shape[axis] / counts[axis];
        const std::uint64_t spare = shape[axis] % counts[axis];
        box.offset[axis] = least * place + std::min(place, spare);
        box.shape[axis] = least + (place < spare ? 1 : 0);
    }
    return box;
}

}  // namespace cistern::reader

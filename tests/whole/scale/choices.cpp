#include "whole/scale/choices.hpp"

namespace test {
namespace {

using namespace cistern;

void scatter(Dice& dice, const Box& box, int depth, std::vector<Share>& shares) {
    if (depth == 0 || dice.one_in(4)) {
        shares.push_back({static_cast<int>(dice.below(size())), box});
        return;
    }
    const std::size_t axis = dice.below(box.shape.size());
    Box low = box;
    Box high = box;
    low.shape[axis] = dice.below(box.shape[axis] + 1);
    high.offset[axis] += low.shape[axis];
    high.shape[axis] -= low.shape[axis];
    scatter(dice, low, depth - 1, shares);
    scatter(dice, high, depth - 1, shares);
}

}  // namespace

Shape random_shape(Dice& dice, std::size_t axes) {
    const Ids largest = dice.one_in(12) ? Ids{20000, 140, 28} : Ids{200, 14, 6};
    Shape shape = Shape::filled(axes, 0);
    for (std::uint64_t& extent : shape) {
        extent = dice.one_in(16) ? 0 : 1 + dice.below(largest[axes - 1]);
    }
    return shape;
}

Shape nearby_shape(Dice& dice, const Shape& shape) {
    Shape result = shape;
    for (std::uint64_t& extent : result) {
        const std::uint64_t step = 1 + dice.below(extent / 4 + 3);
        extent =
            dice.pick<std::uint64_t>({extent, extent + step, extent + step,
                                      extent - std::min(extent, step), dice.below(extent + 1)});
    }
    return result;
}

Chunks random_chunks(Dice& dice, const Shape& shape) {
    if (dice.one_in(3)) {
        return Chunks::automatic();
    }
    Shape chunk = shape;
    for (std::uint64_t& extent : chunk) {
        extent = dice.one_in(3) ? std::max<std::uint64_t>(extent, 1)
                                : 1 + extent / 8 + dice.below(extent + 1);
    }
    return chunk;
}

std::vector<Share> random_slabs(Dice& dice, const Box& box) {
    const std::size_t each = 1 + dice.below(2);
    const Ids lines = dice.cuts(box.shape[0], each * size());
    std::vector<Share> slabs;
    for (std::size_t k = 0; k + 1 < lines.size(); ++k) {
        Box& slab = slabs.emplace_back(Share{static_cast<int>(k / each), box}).box;
        slab.offset[0] += lines[k];
        slab.shape[0] = lines[k + 1] - lines[k];
    }
    return slabs;
}

Shape random_grid(Dice& dice, std::size_t axes) {
    Shape grid = Shape::filled(axes, 1);
    for (const int factor : size() == 4 ? Ints{2, 2} : Ints{size()}) {
        grid[dice.below(axes)] *= factor;
    }
    return grid;
}

std::vector<Share> random_tiles(Dice& dice, const Shape& shape, const Shape& grid) {
    std::vector<Share> tiles(size(), {0, {shape, shape}});
    std::uint64_t faster = 1;
    for (std::size_t axis = grid.size(); axis-- > 0; faster *= grid[axis]) {
        const Ids lines = dice.cuts(shape[axis], grid[axis]);
        for (int owner = 0; owner < size(); ++owner) {
            const std::uint64_t place = owner / faster % grid[axis];
            tiles[owner].rank = owner;
            tiles[owner].box.offset[axis] = lines[place];
            tiles[owner].box.shape[axis] = lines[place + 1] - lines[place];
        }
    }
    return tiles;
}

std::vector<Share> random_boxes(Dice& dice, const Box& box) {
    std::vector<Share> shares;
    scatter(dice, box, 3, shares);
    if (!dice.one_in(3)) {
        const Share kept = dice.pick(shares);
        std::erase_if(shares, [&](const Share&) { return dice.one_in(2); });
        if (shares.empty()) {
            shares.push_back(kept);
        }
    }
    return shares;
}

Bytes random_bytes(Dice& dice, const Type& type, std::uint64_t elements) {
    Bytes bytes(elements * type.size());
    const std::size_t count = bytes.size();
    // A short run amid noise gives chunks that a codec brings to about their own size.
    const auto noisy = dice.pick<std::size_t>(
        {count, count, count, count - std::min<std::size_t>(count, dice.below(30)), count / 8, 0});
    const auto rest = static_cast<std::byte>(dice.below(2));
    for (std::size_t i = 0; i < count; ++i) {
        bytes[i] = i < noisy ? static_cast<std::byte>(dice.below(256)) : rest;
        if (type == type_of<float>()) {
            bytes[i] &= std::byte{0xbf};  // This leaves a zero in the exponent.
        }
    }
    return bytes;
}

}  // namespace test

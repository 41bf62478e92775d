/// \file
/// Random shapes, decompositions and data.
#pragma once

#include "whole/scale/model.hpp"
#include "write/collector/dice.hpp"

namespace test {

/// A block, and the rank that gives it.
struct Share {
    int rank = 0;
    cistern::Box box;
};

/// Most are tiny and some have no elements; a few span many chunks.
cistern::Shape random_shape(Dice& dice, std::size_t axes);

/// A shape that is cut, grown or kept along each axis.
cistern::Shape nearby_shape(Dice& dice, const cistern::Shape& shape);

/// Automatic chunks, or a shape that cuts `shape` into a few parts along each axis.
cistern::Chunks random_chunks(Dice& dice, const cistern::Shape& shape);

/// Slabs that cover `box` along axis 0, in rank order.
std::vector<Share> random_slabs(Dice& dice, const cistern::Box& box);

/// A process grid for all ranks, and uneven tiles on it that cover `shape`.
cistern::Shape random_grid(Dice& dice, std::size_t axes);
std::vector<Share> random_tiles(Dice& dice, const cistern::Shape& shape,
                                const cistern::Shape& grid);

/// At least one box within `box`. They do not overlap, and may leave gaps.
std::vector<Share> random_boxes(Dice& dice, const cistern::Box& box);

/// Noise, runs, zeros, or noise that barely compresses. As floats, none of them is a NaN.
Bytes random_bytes(Dice& dice, const cistern::Type& type, std::uint64_t elements);

}  // namespace test

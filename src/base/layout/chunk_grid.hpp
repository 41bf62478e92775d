/// \file
/// The regular grid that cuts a dataset into chunks.
#pragma once

#include <cistern/shape.hpp>

namespace cistern::layout {

/// Chunks are numbered in C order.
class ChunkGrid {
public:
    ChunkGrid() = default;
    ChunkGrid(Shape dataset, Shape chunk);

    [[nodiscard]] const Shape& chunk() const noexcept { return chunk_; }
    [[nodiscard]] std::uint64_t count() const { return counts_.elements(); }

    /// The part of a chunk that lies within the dataset.
    [[nodiscard]] Box box(std::uint64_t index) const;

    /// The chunk that holds an element.
    [[nodiscard]] std::uint64_t number_of(const Shape& position) const;

    /// The chunks that share an element with `box`, ascending.
    [[nodiscard]] std::vector<std::uint64_t> touching(const Box& box) const;

private:
    Shape dataset_;
    Shape chunk_;
    Shape counts_;
};

/// The largest leading part of `shape` that is unbroken in C order and has at most `elements`
/// (at least one). As a chunk shape, it cuts an array into slabs of bounded size.
[[nodiscard]] Shape slab_shape(const Shape& shape, std::uint64_t elements);

/// A box, cut into such slabs, in C order.
[[nodiscard]] std::vector<Box> slabs_of(const Box& box, std::uint64_t elements);

}  // namespace cistern::layout

/// \file
/// Where a rank's data goes in a dataset, and where it lies in the rank's memory.
#pragma once

#include <cistern/shape.hpp>

namespace cistern {

namespace detail {

enum class Placement : std::uint8_t { joined, tiled, placed };

/// What the functions below record, unchecked.
struct BlockSpec {
    Placement placement = Placement::joined;
    bool has_shape = false;
    bool has_buffer = false;
    bool flat = false;
    Shape frame;  ///< The process grid of a tiled block; the dataset's shape of a placed one.
    Shape offset;
    Shape shape;
    Shape buffer;
    Shape start;
    Shape stride;
};

}  // namespace detail

/// One rank's part of a dataset, made by `joined`, `tiled`, `placed` or `scalar`.
///
/// Building one does not throw: the call that uses it checks it.
class Block {
public:
    explicit Block(detail::BlockSpec spec) noexcept : spec_(std::move(spec)) {}

    /// The block is part of a larger buffer, as with ghost cells or interleaved data: its element
    /// `i` is at `start + i * stride`. All three count elements and have the block's number of
    /// axes; without `stride` it is 1.
    [[nodiscard]] Block within(Shape buffer, Shape start, Shape stride = {}) const;

    /// The block's elements in C order, as one axis. The grid of a tiled block, and the global
    /// shape and offset of a placed one, then have one axis too.
    [[nodiscard]] Block flattened() const;

    /// For the library's own use.
    [[nodiscard]] const detail::BlockSpec& spec() const noexcept { return spec_; }

private:
    detail::BlockSpec spec_;
};

/// All of the data, as one axis. Blocks follow each other in rank order, then call order.
[[nodiscard]] Block joined();

/// Blocks follow each other along axis 0, in rank order, then call order. The other axes agree.
[[nodiscard]] Block joined(Shape shape);

/// The ranks form the process grid `grid`, last axis fastest, as `MPI_Cart_create` numbers them.
/// The dataset's size and the offsets follow from all ranks' shapes, which may be uneven.
[[nodiscard]] Block tiled(Shape grid, Shape shape);

/// An explicit place in a dataset of shape `global`. A rank may give any number of blocks, over
/// any number of flushes. Blocks must not overlap; what none covers reads as zero.
[[nodiscard]] Block placed(Shape global, Shape offset, Shape shape);

/// The one element of a dataset without axes. One rank is enough, and the others may pass an
/// empty range; ranks that give it in the same round must agree.
[[nodiscard]] Block scalar();

}  // namespace cistern

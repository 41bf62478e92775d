/// \file
/// Where a rank's data goes in a dataset, and where it lies in the rank's memory.
#pragma once

#include <cistern/shape.hpp>

#include <memory>

namespace cistern {

namespace detail {

enum class Placement : std::uint8_t { joined, tiled, placed, indexed };

class RowIds;

/// What the functions below record, unchecked.
struct BlockSpec {
    Placement placement = Placement::joined;
    bool has_shape = false;
    bool has_buffer = false;
    bool flat = false;
    /// The process grid of a tiled block, the dataset's shape of a placed one, and its number of
    /// rows of an indexed one.
    Shape frame;
    Shape offset;  ///< Of a placed block; of a tiled one, its coordinates if it states them.
    Shape shape;
    Shape buffer;
    Shape start;
    Shape stride;
    Shape row_shape;
    Shape id_axis;                      ///< What `along` was given, if it was called.
    std::shared_ptr<const RowIds> ids;  ///< Null unless the block is indexed.
    bool is_shared = false;
    bool has_coordinates = false;
};

}  // namespace detail

/// One rank's part of a dataset, made by `joined`, `tiled`, `placed`, `indexed` or `scalar`.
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

    /// This tiled block's place on the process grid, from 0, for a program that numbers its ranks
    /// in another way. No two ranks have the same.
    [[nodiscard]] Block at(Shape coordinates) const;

    /// This indexed or placed block may have elements in common with others of its round, as with
    /// nodes or faces that several ranks have, if those are shared too. The lowest rank's value
    /// counts, and of that rank's the first.
    [[nodiscard]] Block shared() const;

    /// The ids of this indexed block index `axis`, in memory and in the file, and its row shape
    /// gives the other axes: `indexed(columns, ids, {levels}).along(1)` is `[levels, columns]`.
    [[nodiscard]] Block along(detail::Extent axis) const;

    /// An indexed block with the same ids and axis, and so the same route, for rows of another
    /// shape.
    [[nodiscard]] Block rows_of(Shape row_shape) const;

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
/// any number of flushes. Blocks must not overlap unless they are `shared()`; what none covers
/// reads as zero.
[[nodiscard]] Block placed(Shape global, Shape offset, Shape shape);

namespace detail {

/// The type-erased form of `indexed`. A negative id is given as its two's complement.
[[nodiscard]] Block indexed_block(Extent rows, std::vector<std::uint64_t> ids, bool are_signed,
                                  Shape row_shape);

}  // namespace detail

/// Row `k` of the data is row `ids[k]` of a dataset of `rows` rows, each of `row_shape`. The ids
/// count from 0, may come in any order, and are copied. In a write, an id that is given twice is an
/// error unless the blocks are `shared()`, and all ranks give their rows in the same round.
///
/// The first collective use works out which rank sends what to which. Keep the block, or a copy of
/// it, and later fields and iterations use that route again.
template <std::ranges::input_range Ids = std::initializer_list<std::int64_t>>
    requires std::integral<std::ranges::range_value_t<Ids>>
[[nodiscard]] Block indexed(detail::Extent rows, Ids&& ids, Shape row_shape = {}) {
    std::vector<std::uint64_t> copied;
    if constexpr (std::ranges::sized_range<Ids>) {
        copied.reserve(static_cast<std::size_t>(std::ranges::size(ids)));
    }
    for (const std::ranges::range_value_t<Ids> id : ids) {
        copied.push_back(detail::Extent(id).value);
    }
    return detail::indexed_block(rows, std::move(copied),
                                 std::is_signed_v<std::ranges::range_value_t<Ids>>,
                                 std::move(row_shape));
}

/// The one element of a dataset without axes. One rank is enough, and the others may pass an
/// empty range; ranks that give it in the same round must agree.
[[nodiscard]] Block scalar();

}  // namespace cistern

#include <cistern/block.hpp>

#include "base/row_ids.hpp"

#include <algorithm>

namespace cistern {
namespace {

using detail::BlockSpec;
using detail::Placement;

Block shaped(Placement placement, Shape frame, Shape offset, Shape shape) {
    BlockSpec spec;
    spec.placement = placement;
    spec.has_shape = true;
    spec.frame = std::move(frame);
    spec.offset = std::move(offset);
    spec.shape = std::move(shape);
    return Block(std::move(spec));
}

}  // namespace

Block Block::within(Shape buffer, Shape start, Shape stride) const {
    BlockSpec spec = spec_;
    spec.has_buffer = true;
    spec.buffer = std::move(buffer);
    spec.start = std::move(start);
    spec.stride = std::move(stride);
    return Block(std::move(spec));
}

Block Block::flattened() const {
    BlockSpec spec = spec_;
    spec.flat = true;
    return Block(std::move(spec));
}

Block Block::at(Shape coordinates) const {
    BlockSpec spec = spec_;
    spec.offset = std::move(coordinates);
    spec.has_coordinates = true;
    return Block(std::move(spec));
}

Block Block::shared() const {
    BlockSpec spec = spec_;
    spec.is_shared = true;
    return Block(std::move(spec));
}

Block Block::along(detail::Extent axis) const {
    BlockSpec spec = spec_;
    spec.id_axis = Shape{axis};
    return Block(std::move(spec)).rows_of(spec_.row_shape);
}

Block Block::rows_of(Shape row_shape) const {
    BlockSpec spec = spec_;
    if (spec.ids) {
        // The call that uses the block refuses an axis that it does not have.
        const std::size_t axis =
            spec.id_axis.empty() ? 0 : std::min<std::uint64_t>(spec.id_axis[0], row_shape.size());
        spec.shape = Shape::filled(row_shape.size() + 1, spec.ids->size());
        std::copy(row_shape.begin(), row_shape.begin() + axis, spec.shape.begin());
        std::copy(row_shape.begin() + axis, row_shape.end(), spec.shape.begin() + axis + 1);
    }
    spec.row_shape = std::move(row_shape);
    return Block(std::move(spec));
}

Block detail::indexed_block(Extent rows, std::vector<std::uint64_t> ids, bool are_signed,
                            Shape row_shape) {
    BlockSpec spec = shaped(Placement::indexed, {rows}, {}, {}).spec();
    spec.ids = std::make_shared<const RowIds>(std::move(ids), are_signed);
    return Block(std::move(spec)).rows_of(std::move(row_shape));
}

Block joined() { return Block(BlockSpec{}); }

Block joined(Shape shape) { return shaped(Placement::joined, {}, {}, std::move(shape)); }

Block tiled(Shape grid, Shape shape) {
    return shaped(Placement::tiled, std::move(grid), {}, std::move(shape));
}

Block placed(Shape global, Shape offset, Shape shape) {
    return shaped(Placement::placed, std::move(global), std::move(offset), std::move(shape));
}

Block scalar() { return placed({}, {}, {}); }

}  // namespace cistern

#include "read/rows.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

/// Visits the pieces of `box` in a grid of `tile`s, the first of which starts at `first`.
template <class Visit>
void cut(const Box& box, const Shape& tile, const Shape& first, const Visit& visit) {
    const auto end = [&](std::size_t axis) { return box.offset[axis] + box.shape[axis]; };
    Shape origin = first;
    Box piece = box;
    for (bool more = box.shape.elements() > 0; more;) {
        for (std::size_t axis = 0; axis < tile.size(); ++axis) {
            piece.offset[axis] = std::max(origin[axis], box.offset[axis]);
            piece.shape[axis] = std::min(origin[axis] + tile[axis], end(axis)) - piece.offset[axis];
        }
        visit(piece, origin);
        more = false;
        for (std::size_t axis = tile.size(); !more && axis-- > 0;) {
            more = origin[axis] + tile[axis] < end(axis);
            origin[axis] = more ? origin[axis] + tile[axis] : first[axis];
        }
    }
}

}  // namespace

Rows::Rows(const layout::View& from, const layout::View& to)
    : axes_{{1, from.element_bytes, to.element_bytes}},
      from_start_(from.start_bytes),
      to_start_(to.start_bytes) {
    for (std::size_t index = from.shape.size(); index-- > 0;) {
        const Axis next{from.shape[index], from.stride_bytes[index], to.stride_bytes[index]};
        Axis& last = axes_.back();
        if (next.count == 1 || (next.from_stride_bytes == last.count * last.from_stride_bytes &&
                                next.to_stride_bytes == last.count * last.to_stride_bytes)) {
            last.count *= next.count;
        } else if (last.count == 1) {
            last = next;
        } else {
            axes_.push_back(next);
        }
    }
}

void for_each_tile(const Box& box, const Shape& tile,
                   const std::function<void(const Box&, const Shape&)>& visit) {
    Shape first = box.offset;
    for (std::size_t axis = 0; axis < tile.size(); ++axis) {
        first[axis] -= first[axis] % tile[axis];
    }
    cut(box, tile, first, visit);
}

void for_each_slab(const Box& box, const Shape& slab,
                   const std::function<void(const Box&)>& visit) {
    cut(box, slab, box.offset, [&](const Box& piece, const Shape& /*origin*/) { visit(piece); });
}

}  // namespace cistern::reader

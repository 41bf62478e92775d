#include "read/rows.hpp"

#include <algorithm>

namespace cistern::reader {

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

void for_each_slab(const Box& box, const Shape& slab,
                   const std::function<void(const Box&)>& visit) {
    const auto end = [&](std::size_t axis) { return box.offset[axis] + box.shape[axis]; };
    Box piece = box;
    for (bool more = box.shape.elements() > 0; more;) {
        for (std::size_t axis = 0; axis < slab.size(); ++axis) {
            piece.shape[axis] = std::min(slab[axis], end(axis) - piece.offset[axis]);
        }
        visit(piece);
        more = false;
        for (std::size_t axis = slab.size(); !more && axis-- > 0;) {
            const std::uint64_t next = piece.offset[axis] + piece.shape[axis];
            more = next < end(axis);
            piece.offset[axis] = more ? next : box.offset[axis];
        }
    }
}

}  // namespace cistern::reader

#include "format/decode/selection.hpp"

namespace cistern::format::decode {
namespace {

std::size_t read_number_width(Cursor& in) {
    const std::size_t width = in.u8();
    in.require(width == 2 || width == 4 || width == 8, "has a selection with numbers of odd size");
    return width;
}

std::size_t read_axes(Cursor& in) {
    const std::size_t axes = in.u32();
    in.require(axes > 0 && axes <= Shape::max_axes, "has a selection with a wrong count of axes");
    return axes;
}

/// A box is stored as its first and its last element, and a point as one element.
Selection read_list(Cursor& in, Selection::Kind kind, std::size_t width) {
    const std::size_t axes = read_axes(in);
    Selection selection{kind};
    for (std::uint64_t left = in.number(width); left > 0; --left) {
        const Shape first = in.shape(axes, width);
        Shape extents = kind == Selection::Kind::points ? first : in.shape(axes, width);
        for (std::size_t axis = 0; axis < axes; ++axis) {
            in.require(first[axis] <= extents[axis], "selects a box that ends before it starts");
            extents[axis] = in.sum(extents[axis], 1) - first[axis];
        }
        selection.boxes.push_back({first, std::move(extents)});
    }
    return selection;
}

Selection read_points(Cursor& in) {
    const bool is_version_1 = in.version(1, 2, 4) == 1;
    in.skip(is_version_1 ? 8 : 0);
    return read_list(in, Selection::Kind::points, is_version_1 ? 4 : read_number_width(in));
}

Selection read_hyperslab(Cursor& in) {
    const unsigned version = in.version(1, 3, 4);
    const bool is_regular = version > 1 && (in.u8() & 0x01U) != 0;
    std::size_t width = 0;
    if (version == 3) {
        width = read_number_width(in);
    } else {
        in.skip(version == 1 ? 8 : 4);  // The length of what follows.
        width = version == 1 ? 4 : 8;
    }
    if (!is_regular) {
        return read_list(in, Selection::Kind::boxes, width);
    }
    const Shape zeros = Shape::filled(read_axes(in), 0);
    Selection selection{Selection::Kind::regular, zeros, zeros, zeros, zeros};
    for (std::size_t axis = 0; axis < zeros.size(); ++axis) {
        selection.start[axis] = in.number(width);
        selection.stride[axis] = in.number(width);
        selection.count[axis] = in.limit(width);
        selection.block[axis] = in.limit(width);
    }
    return selection;
}

}  // namespace

Selection read_selection(Cursor& in) {
    enum Stored : std::uint32_t { none, points, hyperslab, all };
    const std::uint32_t type = in.u32();
    switch (type) {
        case points:
            return read_points(in);
        case hyperslab:
            return read_hyperslab(in);
        case none:
        case all:
            in.version(1, 1, 4);
            in.skip(8);
            return {type == all ? Selection::Kind::all : Selection::Kind::none};
        default:
            in.unsupported("selection type", type);
    }
}

}  // namespace cistern::format::decode

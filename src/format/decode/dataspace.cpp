#include "format/decode/dataspace.hpp"

#include <algorithm>

namespace cistern::format::decode {

Dataspace read_dataspace(Cursor in) {
    constexpr unsigned null_type = 2;
    const unsigned version = in.version(1, 2);
    const std::size_t axes = in.u8();
    const bool has_maxima = (in.u8() & 0x01U) != 0;
    if (version == 1) {
        in.skip(5);
    } else if (const unsigned type = in.u8(); type == null_type) {
        return {{0}, {0}, 0, true};
    } else if (type > null_type) {
        in.unsupported("type", type);
    }

    Dataspace space;
    space.shape = in.shape(axes, in.widths().length);
    space.max_shape = space.shape;
    space.elements = std::ranges::count(space.shape, 0U) > 0 ? 0 : 1;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        if (has_maxima) {
            space.max_shape[axis] = in.limit(in.widths().length);
        }
        in.require(space.shape[axis] <= space.max_shape[axis], "has an extent above its maximum");
        space.elements = in.product(space.elements, space.shape[axis]);
    }
    return space;
}

}  // namespace cistern::format::decode

#include "hdf5/space.hpp"

#include <algorithm>
#include <span>

namespace cistern::h5 {

Extents to_extents(const Shape& shape) {
    shape.validate("a shape");
    Extents extents{};
    std::ranges::copy(shape, extents.begin());
    return extents;
}

Space make_space(const Shape& shape, bool unlimited) {
    if (shape.empty()) {
        return Space(check(H5Screate(H5S_SCALAR), "create a dataspace"));
    }
    Extents no_bounds;
    no_bounds.fill(H5S_UNLIMITED);
    return Space(check(H5Screate_simple(static_cast<int>(shape.size()), to_extents(shape).data(),
                                        unlimited ? no_bounds.data() : nullptr),
                       "create a dataspace"));
}

Shape shape_of(hid_t space) {
    if (check(H5Sget_simple_extent_type(space), "inspect a dataspace") == H5S_NULL) {
        return {0};
    }
    Extents extents{};
    const int axes =
        check(H5Sget_simple_extent_dims(space, extents.data(), nullptr), "inspect a dataspace");
    return std::span(extents).first(static_cast<std::size_t>(axes));
}

void select(hid_t space, const Box& box) {
    if (box.shape.empty()) {
        check(H5Sselect_all(space), "select a scalar");
    } else if (box.shape.elements() == 0) {
        check(H5Sselect_none(space), "select nothing");
    } else {
        check(H5Sselect_hyperslab(space, H5S_SELECT_SET, to_extents(box.offset).data(), nullptr,
                                  to_extents(box.shape).data(), nullptr),
              "select a box");
    }
}

}  // namespace cistern::h5

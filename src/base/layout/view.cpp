#include "base/layout/view.hpp"

#include <algorithm>

namespace cistern::layout {

View View::dense(const Shape& shape, std::size_t element_bytes) {
    View view{element_bytes, 0, shape, Shape::filled(shape.size(), 0)};
    std::uint64_t stride = element_bytes;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        view.stride_bytes[axis] = stride;
        stride *= shape[axis];
    }
    return view;
}

View View::part(const Box& box, const Shape& origin) const {
    View view{element_bytes, start_bytes, box.shape, stride_bytes};
    for (std::size_t axis = 0; axis < box.shape.size(); ++axis) {
        const std::uint64_t index = box.offset[axis] - (origin.empty() ? 0 : origin[axis]);
        view.start_bytes += index * stride_bytes[axis];
    }
    return view;
}

std::uint64_t View::span_bytes() const {
    std::uint64_t bytes = element_bytes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        bytes += (shape[axis] - 1) * stride_bytes[axis];
    }
    return bytes;
}

std::uint64_t View::run_bytes() const {
    if (shape.elements() == 0) {
        return 0;
    }
    std::uint64_t run = element_bytes;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        if (shape[axis] > 1 && stride_bytes[axis] != run) {
            break;
        }
        run *= shape[axis];
    }
    return run;
}

std::size_t View::closest_axis() const noexcept {
    std::size_t closest = shape.size() - 1;
    for (std::size_t axis = closest; axis-- > 0;) {
        if (shape[axis] > 1 &&
            (shape[closest] <= 1 || gap(stride_bytes[axis]) < gap(stride_bytes[closest]))) {
            closest = axis;
        }
    }
    return closest;
}

std::uint64_t View::depth_of_two_lines() const noexcept {
    return std::max<std::uint64_t>(2 * cache_line_bytes / gap(stride_bytes[closest_axis()]), 1);
}

bool View::is_transposed() const noexcept {
    if (shape.size() < 2) {
        return false;
    }
    const std::size_t closest = closest_axis();
    return gap(stride_bytes[closest]) < cache_line_bytes &&
           std::any_of(shape.begin() + closest + 1, shape.end(),
                       [](std::uint64_t extent) { return extent > 1; });
}

std::vector<Box> boxes_of_range(const Shape& shape, std::uint64_t first, std::uint64_t count) {
    if (shape.empty()) {
        return std::vector<Box>(count > 0 ? 1 : 0);
    }
    const Shape steps = View::dense(shape, 1).stride_bytes;
    std::vector<Box> boxes;
    while (count > 0) {
        Box box{Shape::filled(shape.size(), 0), shape};
        // Go down to the first axis along which whole steps can be taken from here.
        for (std::size_t axis = 0;; ++axis) {
            box.offset[axis] = first / steps[axis] % shape[axis];
            if (first % steps[axis] == 0 && count >= steps[axis]) {
                box.shape[axis] = std::min(count / steps[axis], shape[axis] - box.offset[axis]);
                break;
            }
            box.shape[axis] = 1;
        }
        first += box.shape.elements();
        count -= box.shape.elements();
        boxes.push_back(std::move(box));
    }
    return boxes;
}

std::optional<Box> intersect(const Box& left, const Box& right) {
    const auto start = [&](std::size_t axis) {
        return std::max(left.offset[axis], right.offset[axis]);
    };
    const auto end = [&](std::size_t axis) {
        return std::min(left.offset[axis] + left.shape[axis],
                        right.offset[axis] + right.shape[axis]);
    };
    // Most pairs do not meet, and should cost no allocation.
    for (std::size_t axis = 0; axis < left.shape.size(); ++axis) {
        if (start(axis) >= end(axis)) {
            return std::nullopt;
        }
    }
    Box shared = left;
    for (std::size_t axis = 0; axis < left.shape.size(); ++axis) {
        shared.offset[axis] = start(axis);
        shared.shape[axis] = end(axis) - start(axis);
    }
    return shared;
}

bool fits(const Box& box, const Shape& shape) {
    if (box.offset.size() != shape.size() || box.shape.size() != shape.size()) {
        return false;
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (box.offset[axis] > shape[axis] || box.shape[axis] > shape[axis] - box.offset[axis]) {
            return false;
        }
    }
    return true;
}

}  // namespace cistern::layout

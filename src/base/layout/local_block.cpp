#include "base/layout/local_block.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::layout {
namespace {

using detail::BlockSpec;

void expect_axes(const char* what, const Shape& shape, std::size_t axes) {
    shape.validate(what);
    if (shape.size() != axes) {
        throw UsageError(concat(what, ' ', shape, ": expected the block's ", axes,
                                axes == 1 ? " axis" : " axes", ", received ", shape.size()));
    }
}

void expect_no_zero(const char* what, const Shape& shape) {
    if (std::ranges::find(shape, 0U) != shape.end()) {
        throw UsageError(concat(what, ": expected numbers of at least 1, received ", shape));
    }
}

void expect_count(std::uint64_t expected, std::size_t count) {
    if (count != expected) {
        throw UsageError(concat("expected ", expected, " elements, received ", count));
    }
}

void expect_storable(const char* what, const Shape& shape, std::size_t element_bytes) {
    const bool has_huge_axis =
        std::ranges::any_of(shape, [](std::uint64_t n) { return n > limits::dataset_bytes; });
    if (has_huge_axis || shape.elements() > limits::dataset_bytes / element_bytes) {
        throw UsageError(concat(what, ": expected at most 2^62 bytes, received ", shape, " of ",
                                element_bytes, " bytes each"));
    }
}

View view_as(const Elements& buffer, const Shape& shape) {
    std::optional<View> view = buffer.view_as(shape);
    if (!view) {
        throw UsageError(concat("expected the shape ", buffer.view().shape,
                                " of the strided array, received ", shape));
    }
    return std::move(*view);
}

/// Whether a block can take its elements from a view of any shape, one after the other.
bool takes_any_shape(const BlockSpec& spec) {
    return !spec.has_buffer && !spec.ids &&
           (spec.flat || !spec.has_shape || spec.shape.size() == 1);
}

/// The block's view of a larger buffer.
View view_within(const BlockSpec& spec, const Shape& shape, const Elements& buffer) {
    const Shape stride = spec.stride.empty() ? Shape::filled(shape.size(), 1) : spec.stride;
    expect_axes("the buffer's shape", spec.buffer, shape.size());
    expect_axes("the start in the buffer", spec.start, shape.size());
    expect_axes("the stride", stride, shape.size());
    expect_no_zero("the stride", stride);
    if (shape.elements() > 0 || buffer.count > 0) {
        expect_count(spec.buffer.elements(), buffer.count);
    }
    if (shape.elements() == 0) {
        return View::dense(shape, buffer.element_bytes);
    }

    View view = view_as(buffer, spec.buffer).part({spec.start, shape});
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (spec.start[axis] >= spec.buffer[axis] ||
            shape[axis] - 1 > (spec.buffer[axis] - 1 - spec.start[axis]) / stride[axis]) {
            throw UsageError(concat("expected a block within the buffer ", spec.buffer,
                                    ", received ", Box{spec.start, shape}, " with stride ",
                                    stride));
        }
        view.stride_bytes[axis] *= shape[axis] > 1 ? stride[axis] : 1;
    }
    return view;
}

View memory_of(const BlockSpec& spec, const Shape& shape, const Elements& buffer) {
    if (shape.empty() && buffer.count == 0) {
        return View::dense({0}, buffer.element_bytes);  // A scalar that this rank does not give.
    }
    if (spec.has_buffer) {
        return view_within(spec, shape, buffer);
    }
    expect_count(shape.elements(), buffer.count);
    if (!buffer.axes.empty() && takes_any_shape(spec)) {
        return buffer.view_as({buffer.count}).value_or(buffer.view());
    }
    return view_as(buffer, shape);
}

void place(LocalBlock& block, const BlockSpec& spec, std::size_t element_bytes) {
    const std::size_t axes = block.box.shape.size();
    if (spec.placement == Placement::placed) {
        expect_axes("the global shape", spec.frame, axes);
        expect_axes("the offset", spec.offset, axes);
        expect_storable("the global shape", spec.frame, element_bytes);
        block.box.offset = spec.offset;
        if (!fits(block.box, spec.frame)) {
            throw UsageError(concat("the block is out of bounds: expected one within ", spec.frame,
                                    ", received ", block.box));
        }
        return;
    }
    if (axes == 0) {
        throw UsageError("a joined or tiled block: expected at least 1 axis, received 0");
    }
    if (spec.placement == Placement::tiled) {
        expect_axes("the process grid", spec.frame, axes);
        expect_no_zero("the process grid", spec.frame);
    }
    block.box.offset = Shape::filled(axes, 0);
    if (spec.has_coordinates) {
        expect_axes("the coordinates", spec.offset, axes);
        if (!fits({spec.offset, Shape::filled(axes, 1)}, spec.frame)) {
            throw UsageError(concat("expected coordinates on the grid ", spec.frame, ", received ",
                                    spec.offset));
        }
        std::ranges::transform(spec.offset, block.box.offset.begin(),
                               [](std::uint64_t row) { return row + 1; });
    }
}

}  // namespace

LocalBlock resolve(const Block& block, const Elements& buffer) {
    const BlockSpec& spec = block.spec();
    const std::size_t element_bytes = buffer.element_bytes;
    if (buffer.stride_bytes != 0 && buffer.stride_bytes < element_bytes) {
        throw UsageError(concat("expected elements at least ", element_bytes,
                                " bytes apart, received a stride of ", buffer.stride_bytes));
    }
    if (!spec.ids && (!spec.id_axis.empty() || !spec.row_shape.empty())) {
        throw UsageError("along and rows_of: expected an indexed block");
    }
    if (spec.is_shared && !spec.ids && spec.placement != Placement::placed) {
        throw UsageError("shared: expected an indexed or a placed block");
    }
    if (spec.has_coordinates && spec.placement != Placement::tiled) {
        throw UsageError("at: expected a tiled block");
    }
    const Shape shape = spec.has_shape ? spec.shape : Shape{buffer.count};
    shape.validate("the block's shape");
    expect_storable("the block's shape", shape, element_bytes);

    LocalBlock local{
        spec.placement, spec.frame, {{}, spec.flat ? Shape{shape.elements()} : shape}, {}};
    place(local, spec, element_bytes);
    local.memory = memory_of(spec, shape, buffer);
    local.is_shared = spec.is_shared;
    return local;
}

Payload viewable_as(Payload payload, const Block& block) {
    const BlockSpec& spec = block.spec();
    if (payload.buffer.axes.empty() || takes_any_shape(spec)) {
        return payload;
    }
    const Shape& shape = spec.has_buffer ? spec.buffer : spec.shape;
    shape.validate(spec.has_buffer ? "the buffer's shape" : "the block's shape");
    return viewable_as(std::move(payload), shape);
}

}  // namespace cistern::layout

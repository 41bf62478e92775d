#include "base/layout/buffer.hpp"

#include "base/byte_order.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/scratch.hpp"
#include "base/type_node.hpp"

#include <cistern/error.hpp>

namespace cistern::layout {
namespace {

/// A shape of about that many elements, which uses the cache lines that it touches.
Shape piece_shape(const View& view, std::uint64_t elements) {
    if (!view.is_transposed()) {
        return slab_shape(view.shape, elements);
    }
    const std::size_t across = view.closest_axis();
    const std::uint64_t depth = std::min(view.depth_of_two_lines(), view.shape[across]);
    Shape piece = view.shape;
    piece[across] = (piece[across] + depth - 1) / depth;
    piece = slab_shape(piece, elements / depth);
    piece[across] *= depth;
    return piece;
}

}  // namespace

View Elements::view() const {
    if (axes.empty()) {
        return {element_bytes, 0, {count}, {stride_bytes != 0 ? stride_bytes : element_bytes}};
    }
    View view{element_bytes, 0, Shape::filled(axes.size(), 0), Shape::filled(axes.size(), 0)};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        view.shape[axis] = axes[axis].count;
        view.stride_bytes[axis] = static_cast<std::uint64_t>(axes[axis].stride_bytes);
    }
    view.shape.validate("the buffer's axes");
    if (view.shape.elements() != count) {
        throw UsageError(
            concat("expected ", count, " elements, but the buffer's axes are ", view.shape));
    }
    return view;
}

std::optional<View> Elements::view_as(const Shape& shape) const {
    View result = View::dense(shape, stride_bytes != 0 ? stride_bytes : element_bytes);
    result.element_bytes = element_bytes;
    if (axes.empty()) {
        return result;
    }
    const View own = view();
    // From the fastest axis on, each new one takes a factor of the evenly spaced run that is left.
    std::size_t next = own.shape.size();
    std::uint64_t run = 1;
    std::uint64_t step = element_bytes;
    for (std::size_t axis = shape.size(); count > 0 && axis-- > 0;) {
        while (run % shape[axis] != 0) {
            --next;
            if (run == 1) {
                step = own.stride_bytes[next];
            } else if (own.shape[next] != 1 && own.stride_bytes[next] != run * step) {
                return std::nullopt;
            }
            run *= own.shape[next];
        }
        result.stride_bytes[axis] = step;
        step *= shape[axis];
        run /= shape[axis];
    }
    return result;
}

Payload viewable_as(Payload payload, const Shape& shape) {
    const Buffer& buffer = payload.buffer;
    if (buffer.axes.empty() || shape.elements() != buffer.count ||
        Elements(buffer).view_as(shape)) {
        return payload;
    }
    return detail::own(buffer.type, detail::pack(buffer));
}

void for_each_native_piece(const Type& type, const std::byte* base, const View& view,
                           const std::function<void(const Box&, const std::byte*)>& visit) {
    constexpr std::size_t piece_bytes = 32 * KiB;
    if (view.shape.elements() == 0) {
        return;
    }
    const ChunkGrid pieces(view.shape, piece_shape(view, piece_bytes / view.element_bytes));
    Scratch gathered;
    Scratch translated;
    for (std::uint64_t index = 0; index < pieces.count(); ++index) {
        const Box piece = pieces.box(index);
        const std::size_t count = piece.shape.elements();
        const View part = view.part(piece);
        const std::byte* elements = at(base, part.start_bytes);
        if (!part.is_dense()) {
            std::byte* const packed = gathered.get(count * view.element_bytes).data();
            copy(base, part, packed, View::dense(piece.shape, view.element_bytes));
            elements = packed;
        }
        if (!is_native(type)) {
            const std::size_t native_bytes = native_of(type).size();
            std::byte* const native = translated.get(count * native_bytes).data();
            to_native(type, {elements, view.element_bytes, native, native_bytes, count});
            elements = native;
        }
        visit(piece, elements);
    }
}

}  // namespace cistern::layout

std::vector<std::byte> cistern::detail::pack(const Buffer& buffer) {
    const std::size_t size = buffer.type.size();
    if (buffer.data == nullptr && buffer.count > 0) {
        throw UsageError(concat("expected ", buffer.count, " elements, received a null pointer"));
    }
    if (buffer.count > limits::dataset_bytes / std::max(size, buffer.stride_bytes)) {
        throw UsageError(
            concat("expected at most 2^62 bytes, received ", buffer.count, " of ", buffer.type));
    }
    if (buffer.axes.empty() && (buffer.stride_bytes == 0 || buffer.stride_bytes == size)) {
        return {buffer.data, buffer.data + buffer.count * size};
    }
    const layout::View view = layout::Elements(buffer).view();
    std::vector<std::byte> bytes(buffer.count * size);
    layout::copy(buffer.data, view, bytes.data(), layout::View::dense(view.shape, size));
    return bytes;
}

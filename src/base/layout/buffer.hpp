/// \file
/// A caller's buffer, seen as an array of some shape.
#pragma once

#include "base/layout/view.hpp"

#include <cistern/data.hpp>

#include <functional>

namespace cistern::layout {

/// A `Buffer` without its address and type.
struct Elements {
    Elements(std::size_t elements, std::size_t bytes_each, std::size_t bytes_apart)
        : count(elements), element_bytes(bytes_each), stride_bytes(bytes_apart) {}

    template <class Byte>
    Elements(const BasicBuffer<Byte>& buffer)  // NOLINT(*-explicit-*)
        : count(buffer.count),
          element_bytes(buffer.type.size()),
          stride_bytes(buffer.stride_bytes),
          axes(buffer.axes) {}

    /// With the buffer's own axes, or one. \throws UsageError if the buffer contradicts itself.
    [[nodiscard]] View view() const;

    /// The same elements in C order, with another shape. Nothing if no strides describe that, as
    /// when the rows of a slice would have to be joined. \pre The shape has `count` elements.
    [[nodiscard]] std::optional<View> view_as(const Shape& shape) const;

    std::size_t count;
    std::size_t element_bytes;
    std::size_t stride_bytes;
    std::span<const BufferAxis> axes;
};

/// The payload itself if it can be viewed with this shape; otherwise a packed copy.
[[nodiscard]] Payload viewable_as(Payload payload, const Shape& shape);

/// Calls `visit(box, elements)` for pieces of a view that stay in the processor's cache. Each is
/// packed, and of the type `native_of(type)`.
void for_each_native_piece(const Type& type, const std::byte* base, const View& view,
                           const std::function<void(const Box&, const std::byte*)>& visit);

}  // namespace cistern::layout

/// \file
/// Strided arrays in memory, and copying between them.
#pragma once

#include <cistern/shape.hpp>

#include <algorithm>
#include <optional>

namespace cistern::layout {

inline constexpr std::size_t cache_line_bytes = 64;

/// How far apart a stride puts two elements. An element that is only repeated counts as farthest.
[[nodiscard]] constexpr std::uint64_t gap(std::uint64_t stride_bytes) noexcept {
    return stride_bytes == 0 ? ~std::uint64_t{0} : std::min(stride_bytes, 0 - stride_bytes);
}

/// Where an array's elements lie, relative to some base address. In a caller's memory the start and
/// the strides may be negative; they are then held as their two's complement.
struct View {
    std::size_t element_bytes = 0;
    std::uint64_t start_bytes = 0;
    Shape shape;
    Shape stride_bytes;

    /// Packed, in C order.
    [[nodiscard]] static View dense(const Shape& shape, std::size_t element_bytes);

    /// The elements of `box`, whose offset counts from `origin` (by default from zero).
    [[nodiscard]] View part(const Box& box, const Shape& origin = {}) const;

    /// The bytes of each unbroken run, when the elements are visited in C order.
    [[nodiscard]] std::uint64_t run_bytes() const;

    /// From the first byte to the last. \pre There is an element, and no negative stride.
    [[nodiscard]] std::uint64_t span_bytes() const;

    [[nodiscard]] bool is_dense() const { return run_bytes() == shape.elements() * element_bytes; }

    /// The axis along which the elements lie closest. \pre There is an axis.
    [[nodiscard]] std::size_t closest_axis() const noexcept;

    /// How many elements along that axis take two cache lines; at least 1. Where an array starts
    /// within a line is chance, so thinner parts waste much of what is fetched for them.
    [[nodiscard]] std::uint64_t depth_of_two_lines() const noexcept;

    /// Whether elements share cache lines along an axis that is not the fastest in C order.
    [[nodiscard]] bool is_transposed() const noexcept;
};

/// `base` plus an offset of a `View`.
template <class Byte>
[[nodiscard]] Byte* at(Byte* base, std::uint64_t offset_bytes) noexcept {
    return base + static_cast<std::ptrdiff_t>(offset_bytes);
}

/// Copies between two views of one shape and element size.
void copy(const std::byte* from, const View& from_view, std::byte* to, const View& to_view);

/// Cuts the elements `first` to `first + count` of an array, in C order, into a few boxes.
[[nodiscard]] std::vector<Box> boxes_of_range(const Shape& shape, std::uint64_t first,
                                              std::uint64_t count);

/// The region that two boxes share, if it has any element.
[[nodiscard]] std::optional<Box> intersect(const Box& left, const Box& right);

/// Whether the box has the array's number of axes and lies within it.
[[nodiscard]] bool fits(const Box& box, const Shape& shape);

}  // namespace cistern::layout

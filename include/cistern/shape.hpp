/// \file
/// Extents and regions of arrays. Axes are in C order, slowest first.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

namespace cistern {

namespace detail {

/// An integer of any type with its sign intact, so that one braced list may mix types.
struct Extent {
    template <std::integral Integer>
    constexpr Extent(Integer number) noexcept  // NOLINT(*-explicit-*)
        : value(static_cast<std::uint64_t>(+number)), negative(std::cmp_less(+number, 0)) {}

    std::uint64_t value;
    bool negative;
};

}  // namespace detail

/// One number per axis: the extents of an array, or a position in it. No axes: a scalar.
///
/// Building one does not throw. A negative number, or more than `max_axes` of them, is a
/// `UsageError` of the call that uses it, which a collective call can raise on all ranks.
class Shape {
public:
    using value_type = std::uint64_t;
    using iterator = std::vector<std::uint64_t>::iterator;
    using const_iterator = std::vector<std::uint64_t>::const_iterator;

    static constexpr std::size_t max_axes = 32;

    Shape() = default;

    Shape(std::initializer_list<detail::Extent> extents) { assign(extents); }

    template <std::ranges::input_range Range>
        requires(!std::same_as<Range, Shape> && std::integral<std::ranges::range_value_t<Range>>)
    Shape(const Range& extents) {  // NOLINT(*-explicit-*)
        assign(extents);
    }

    /// `axes` times the same number.
    [[nodiscard]] static Shape filled(std::size_t axes, std::uint64_t value);

    [[nodiscard]] std::size_t size() const noexcept { return values_.size(); }
    [[nodiscard]] bool empty() const noexcept { return values_.empty(); }
    [[nodiscard]] const std::uint64_t* data() const noexcept { return values_.data(); }
    [[nodiscard]] std::uint64_t* data() noexcept { return values_.data(); }
    std::uint64_t operator[](std::size_t axis) const noexcept { return values_[axis]; }
    std::uint64_t& operator[](std::size_t axis) noexcept { return values_[axis]; }
    [[nodiscard]] const_iterator begin() const noexcept { return values_.begin(); }
    [[nodiscard]] const_iterator end() const noexcept { return values_.end(); }
    [[nodiscard]] iterator begin() noexcept { return values_.begin(); }
    [[nodiscard]] iterator end() noexcept { return values_.end(); }

    /// The product of the extents; 1 for a scalar. \throws UsageError if it exceeds 2^63 - 1.
    [[nodiscard]] std::uint64_t elements() const;

    /// \throws UsageError, which calls this shape `what`, for a negative number or too many axes.
    void validate(const char* what) const;

    friend bool operator==(const Shape&, const Shape&) = default;

private:
    template <class Range>
    void assign(const Range& extents) {
        if constexpr (std::ranges::sized_range<const Range>) {
            values_.reserve(std::ranges::size(extents));
        }
        for (const detail::Extent extent : extents) {
            values_.push_back(extent.value);
            negative_ = negative_ || extent.negative;
        }
    }

    std::vector<std::uint64_t> values_;
    bool negative_ = false;
};

/// A rectangular region of an array.
struct Box {
    Shape offset;
    Shape shape;

    friend bool operator==(const Box&, const Box&) = default;
};

/// As in `[4, 6]`.
[[nodiscard]] std::string to_string(const Shape& shape);
/// As in `[4, 6] at [0, 12]`.
[[nodiscard]] std::string to_string(const Box& box);

std::ostream& operator<<(std::ostream& out, const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Box& box);

}  // namespace cistern

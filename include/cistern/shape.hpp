/// \file
/// Extents and regions of arrays. Axes are in C order, slowest first.
#pragma once

#include <array>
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
    using iterator = std::uint64_t*;
    using const_iterator = const std::uint64_t*;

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

    [[nodiscard]] std::size_t size() const noexcept { return few_size_ + many_.size(); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] const std::uint64_t* data() const noexcept {
        return many_.empty() ? few_.data() : many_.data();
    }
    [[nodiscard]] std::uint64_t* data() noexcept {
        return many_.empty() ? few_.data() : many_.data();
    }
    std::uint64_t operator[](std::size_t axis) const noexcept { return data()[axis]; }
    std::uint64_t& operator[](std::size_t axis) noexcept { return data()[axis]; }
    [[nodiscard]] const_iterator begin() const noexcept { return data(); }
    [[nodiscard]] const_iterator end() const noexcept { return data() + size(); }
    [[nodiscard]] iterator begin() noexcept { return data(); }
    [[nodiscard]] iterator end() noexcept { return data() + size(); }

    /// The product of the extents; 1 for a scalar. \throws UsageError if it exceeds 2^63 - 1.
    [[nodiscard]] std::uint64_t elements() const;

    /// \throws UsageError, which calls this shape `what`, for a negative number or too many axes.
    void validate(const char* what) const;

    friend bool operator==(const Shape&, const Shape&) = default;

private:
    template <class Range>
    void assign(const Range& extents) {
        for (const detail::Extent extent : extents) {
            push_back(extent.value);
            negative_ = negative_ || extent.negative;
        }
    }

    void push_back(std::uint64_t value);

    // The numbers are in one of the two, and the other is empty. Few need no allocation.
    std::array<std::uint64_t, 4> few_{};
    std::vector<std::uint64_t> many_;
    std::uint8_t few_size_ = 0;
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

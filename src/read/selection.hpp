/// \file
/// The elements that one side of a virtual dataset's mapping selects.
#pragma once

#include "format/decode/selection.hpp"

#include <functional>
#include <optional>

namespace cistern::reader {

/// Its elements are numbered in C order. A mapping pairs those of equal numbers.
class Selection {
public:
    /// Neighbours along the last axis.
    struct Run {
        Shape start;
        std::uint64_t length;
    };

    /// Of a dataset of this `shape`. If `stored` is unlimited, it has `places` along that axis.
    /// \throws FormatError for one that cannot be right; UnsupportedError for a list of points.
    Selection(const format::decode::Selection& stored, const Shape& shape, std::uint64_t places);

    [[nodiscard]] std::uint64_t elements() const noexcept { return elements_; }
    /// \pre There is an element.
    [[nodiscard]] const Box& bounds() const noexcept { return bounds_; }
    [[nodiscard]] bool is_box() const { return elements_ == bounds_.shape.elements(); }

    /// Gets the elements of a run, and the number of the first.
    using Visitor = std::function<void(const Box& run, std::uint64_t number)>;
    /// Visits the elements within `box`, in order.
    void for_each_run(const Box& box, const Visitor& visit) const;

    /// The run from the element with this number on.
    [[nodiscard]] Run run_from(std::uint64_t number) const;

private:
    /// On one axis, `count` runs of `block` places, `stride` apart. At each place, the same is
    /// selected along the later axes.
    struct Span {
        std::uint64_t start;
        std::uint64_t block;
        std::uint64_t stride;
        std::uint64_t count;
        std::size_t below = 0;     ///< The level that says what.
        std::uint64_t each = 1;    ///< The elements at one place.
        std::uint64_t before = 0;  ///< The elements of the earlier spans of its level.

        [[nodiscard]] std::uint64_t end() const noexcept {
            return start + (count - 1) * stride + block;
        }
    };
    using Level = std::vector<Span>;

    void add_regular(const format::decode::Selection& stored, std::uint64_t places);
    /// Adds the level of sorted boxes that agree on all axes before this one.
    void add_boxes(std::span<const Box> boxes, std::size_t axis);
    /// Adds a level whose spans lie over the levels that they name.
    void add_level(Level level, std::size_t axis);
    void walk(const Level& level, std::size_t axis, std::uint64_t first, const Box& box, Box& run,
              const Visitor& visit) const;

    std::vector<Level> levels_;  ///< Each comes after those below it. None for a scalar.
    std::uint64_t elements_ = 0;
    Box bounds_;
};

/// The axis along which a selection goes on without end, if there is one.
[[nodiscard]] std::optional<std::size_t> unlimited_axis(const format::decode::Selection& stored);

/// How many places such a selection has on that `axis`, below `extent`.
[[nodiscard]] std::uint64_t places_below(const format::decode::Selection& stored, std::size_t axis,
                                         std::uint64_t extent);

}  // namespace cistern::reader

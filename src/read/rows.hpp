/// \file
/// Walking two views of one shape together, and cutting a box into slabs.
#pragma once

#include "base/layout/view.hpp"

#include <functional>

namespace cistern::reader {

/// The longest rows of elements that are evenly spaced in both of two views.
class Rows {
public:
    struct Axis {
        std::uint64_t count;
        std::uint64_t from_stride_bytes;
        std::uint64_t to_stride_bytes;
    };

    Rows(const layout::View& from, const layout::View& to);

    /// Along one row.
    [[nodiscard]] const Axis& row() const noexcept { return axes_.front(); }
    [[nodiscard]] bool is_single() const noexcept { return axes_.size() == 1; }

    /// The bytes of a row whose elements of this size are packed in both views; otherwise 0.
    [[nodiscard]] std::uint64_t run_bytes(std::size_t element_bytes) const noexcept {
        const bool is_packed =
            row().from_stride_bytes == element_bytes && row().to_stride_bytes == element_bytes;
        return is_packed ? row().count * element_bytes : 0;
    }

    /// Calls `visit(from_bytes, to_bytes)` with the start of each row, in C order.
    template <class Visit>
    void for_each(const Visit& visit) const {
        walk(axes_.size() - 1, from_start_, to_start_, visit);
    }

private:
    template <class Visit>
    void walk(std::size_t level, std::uint64_t from, std::uint64_t to, const Visit& visit) const {
        if (level == 0) {
            visit(from, to);
            return;
        }
        const Axis& axis = axes_[level];
        for (std::uint64_t i = 0; i < axis.count; ++i) {
            walk(level - 1, from + i * axis.from_stride_bytes, to + i * axis.to_stride_bytes,
                 visit);
        }
    }

    std::vector<Axis> axes_;  ///< The fastest first.
    std::uint64_t from_start_;
    std::uint64_t to_start_;
};

/// Cuts `box` into pieces of at most the shape `slab`, starting at its own corner.
void for_each_slab(const Box& box, const Shape& slab, const std::function<void(const Box&)>& visit);

}  // namespace cistern::reader

/// \file
/// Joining boxes that lie side by side into fewer, larger ones.
#pragma once

#include "base/layout/box_list.hpp"

namespace cistern::layout {

/// A box that some boxes of a list fill exactly.
struct MergedBox {
    Box box;
    std::vector<std::size_t> members;  ///< Their positions in the list, ascending.
};

/// Merges the `chosen` boxes of a list, in time n log n. If together they fill one box, that is the
/// result. Otherwise those that share a whole face are joined, along each axis in turn.
/// \pre The boxes are disjoint and have elements, and `chosen` ascends.
[[nodiscard]] std::vector<MergedBox> merge_boxes(const BoxList& boxes,
                                                 const std::vector<std::size_t>& chosen);

}  // namespace cistern::layout

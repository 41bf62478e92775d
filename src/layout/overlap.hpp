/// \file
/// Making sure that no element is written twice.
#pragma once

#include "layout/box_list.hpp"

#include <memory>

namespace cistern::layout {

/// \throws UsageError, with both boxes and their ranks, if two of the boxes overlap.
void check_disjoint(const BoxList& boxes);

/// The boxes that a dataset has been given so far. Adding n boxes, in any number of steps, takes
/// time in n log^2 n.
class Coverage {
public:
    /// \pre The boxes are disjoint. \throws UsageError if one overlaps an earlier one.
    void add(std::shared_ptr<const BoxList> boxes);

    /// Forgets what lies outside of `shape`.
    void clip(const Shape& shape);

    [[nodiscard]] bool empty() const noexcept { return levels_.empty(); }

private:
    /// Each level is at least twice as large as the next. Most datasets are written in one step,
    /// so a level is only indexed when it is first searched.
    struct Level {
        std::shared_ptr<const BoxList> boxes;
        std::shared_ptr<const BoxIndex> index = {};
    };

    std::vector<Level> levels_;
};

}  // namespace cistern::layout

/// \file
/// Making sure that no element is written twice.
#pragma once

#include "base/layout/box_list.hpp"

#include <memory>
#include <optional>

namespace cistern::layout {

/// \throws UsageError, with both boxes and their ranks, if two of the boxes overlap.
void check_disjoint(const BoxList& boxes);

/// The boxes that some others were cut from.
struct Origins {
    BoxList given;
    std::vector<std::size_t> of_piece;  ///< For each of the others, its number among `given`.
};

/// Replaces each box by pieces that hold what it has, and no earlier one has.
/// \throws UsageError as `check_disjoint`, if two overlap of which one is not shared.
[[nodiscard]] Origins cut_shared(BoxList& boxes, const std::vector<bool>& is_shared);

/// The boxes that a dataset has been given so far. Adding n boxes, in any number of steps, takes
/// time in n log^2 n.
class Coverage {
public:
    /// \pre The boxes are disjoint. \throws UsageError if one overlaps an earlier one.
    void add(std::shared_ptr<const BoxList> boxes);

    /// Forgets what lies outside of `shape`, in time that grows with log n.
    void clip(const Shape& shape);

private:
    /// Each level is at least twice as large as the next. Most datasets are written in one step,
    /// so a level is only indexed when it is first searched.
    struct Level {
        std::shared_ptr<const BoxList> boxes;
        std::shared_ptr<const BoxIndex> index = {};
        std::optional<Box> limit = {};  ///< Of its boxes, only what lies in here counts.

        /// What counts of any box.
        [[nodiscard]] std::optional<Box> within_limit(Box box) const;
    };

    std::vector<Level> levels_;
};

}  // namespace cistern::layout

#include "write/layout/overlap.hpp"

#include "base/layout/view.hpp"
#include "base/message.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <set>

namespace cistern::layout {
namespace {

[[noreturn]] void fail(const BoxList& late, std::size_t block, const BoxList& early,
                       std::size_t other) {
    throw UsageError(concat("expected blocks that do not overlap, received ", late.box(block),
                            ", which overlaps ", early.box(other), " of rank ",
                            early.ranks()[other], "; only shared() blocks of one round may"),
                     late.ranks()[block]);
}

/// Adds to `rest` what is left of `box` without `hole`. The first pieces have the longest runs.
void add_remainder(Box box, const Box& hole, std::vector<Box>& rest) {
    const std::optional<Box> common = intersect(box, hole);
    if (!common) {
        rest.push_back(std::move(box));
        return;
    }
    for (std::size_t axis = 0; axis < box.shape.size(); ++axis) {
        const std::uint64_t start = common->offset[axis];
        const std::uint64_t end = start + common->shape[axis];
        for (const auto& [from, to] :
             {std::pair(box.offset[axis], start), {end, box.offset[axis] + box.shape[axis]}}) {
            if (from < to) {
                Box& piece = rest.emplace_back(box);
                piece.offset[axis] = from;
                piece.shape[axis] = to - from;
            }
        }
        box.offset[axis] = start;
        box.shape[axis] = end - start;
    }
}

/// What is left of `box` without some parts of it. The largest goes first: once a tile has lost a
/// face, that face's edges and corners cannot break it up.
std::vector<Box> remainder_of(const Box& box, std::vector<Box> holes) {
    std::ranges::stable_sort(holes, std::greater(),
                             [](const Box& hole) { return hole.shape.elements(); });
    std::vector<Box> pieces{box};
    for (const Box& hole : holes) {
        for (Box& piece : std::exchange(pieces, {})) {
            add_remainder(std::move(piece), hole, pieces);
        }
    }
    return pieces;
}

/// The numbers of the boxes, without the shared ones that repeat an earlier shared one. If all
/// ranks give the same box, each would otherwise meet all others.
std::vector<std::size_t> without_repeats(const BoxList& boxes, const std::vector<bool>& is_shared) {
    const auto is_less = [&](std::size_t left, std::size_t right) {
        return std::ranges::equal(boxes.offset(left), boxes.offset(right))
                   ? std::ranges::lexicographical_compare(boxes.shape(left), boxes.shape(right))
                   : std::ranges::lexicographical_compare(boxes.offset(left), boxes.offset(right));
    };
    std::set<std::size_t, decltype(is_less)> seen(is_less);
    std::vector<std::size_t> kept;
    for (std::size_t block = 0; block < boxes.size(); ++block) {
        if (!is_shared[block] || seen.insert(block).second) {
            kept.push_back(block);
        }
    }
    return kept;
}

}  // namespace

Origins cut_shared(BoxList& boxes, const std::vector<bool>& is_shared) {
    const std::vector<std::size_t> kept = without_repeats(boxes, is_shared);
    BoxList distinct(boxes.axes());
    for (const std::size_t block : kept) {
        distinct.push_back(boxes.ranks()[block], boxes.offset(block), boxes.shape(block));
    }
    Origins origins{std::exchange(boxes, BoxList(distinct.axes())), {}};
    const BoxIndex index(distinct);
    std::vector<std::size_t> found;
    for (std::size_t block = 0; block < distinct.size(); ++block) {
        const Box box = distinct.box(block);
        index.find(box.offset, box.shape, found);
        std::vector<Box> holes;
        for (const std::size_t other :
             std::span(found.begin(), std::ranges::lower_bound(found, block))) {
            if (!is_shared[kept[block]] || !is_shared[kept[other]]) {
                fail(distinct, block, distinct, other);
            }
            holes.push_back(intersect(box, distinct.box(other)).value());
        }
        for (const Box& piece : remainder_of(box, std::move(holes))) {
            boxes.push_back(distinct.ranks()[block], piece.offset, piece.shape);
            origins.of_piece.push_back(kept[block]);
        }
    }
    return origins;
}

void check_disjoint(const BoxList& boxes) {
    const BoxIndex index(boxes);
    if (!index.has_overlap()) {
        return;
    }
    std::vector<std::size_t> found;
    for (std::size_t block = 0; block < boxes.size(); ++block) {
        index.find(boxes.offset(block), boxes.shape(block), found);
        if (found.size() > 1) {
            fail(boxes, found[1], boxes, block);  // No earlier box overlaps any, so this is first.
        }
    }
}

std::optional<Box> Coverage::Level::within_limit(Box box) const {
    return limit ? intersect(box, *limit) : std::optional(std::move(box));
}

void Coverage::add(std::shared_ptr<const BoxList> boxes) {
    if (boxes->empty()) {
        return;
    }
    std::vector<std::size_t> found;
    for (Level& level : levels_) {
        if (!level.index) {
            level.index = std::make_shared<BoxIndex>(*level.boxes);
        }
        for (std::size_t block = 0; block < boxes->size(); ++block) {
            if (const auto box = level.within_limit(boxes->box(block))) {
                level.index->find(box->offset, box->shape, found);
                if (!found.empty()) {
                    fail(*boxes, block, *level.boxes, found.front());
                }
            }
        }
    }
    while (!levels_.empty() && levels_.back().boxes->size() < 2 * boxes->size()) {
        const Level& level = levels_.back();
        auto merged = std::make_shared<BoxList>(*boxes);
        for (std::size_t block = 0; block < level.boxes->size(); ++block) {
            if (const auto box = level.within_limit(level.boxes->box(block))) {
                merged->push_back(level.boxes->ranks()[block], box->offset, box->shape);
            }
        }
        boxes = std::move(merged);
        levels_.pop_back();
    }
    levels_.push_back({std::move(boxes)});
}

void Coverage::clip(const Shape& shape) {
    const Box whole{Shape::filled(shape.size(), 0), shape};
    for (Level& level : levels_) {
        level.limit = level.within_limit(whole);
    }
    std::erase_if(levels_, [](const Level& level) {
        return !level.limit || level.limit->shape.elements() == 0;
    });
}

}  // namespace cistern::layout

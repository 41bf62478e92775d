#include "write/layout/overlap.hpp"

#include "base/layout/view.hpp"
#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::layout {
namespace {

[[noreturn]] void fail(const BoxList& late, std::size_t block, const BoxList& early,
                       std::size_t other) {
    throw UsageError(
        concat("expected blocks that do not overlap, received ", late.box(block),
               ", which overlaps ", early.box(other), " of rank ", early.ranks()[other]),
        late.ranks()[block]);
}

}  // namespace

void check_disjoint(const BoxList& boxes) {
    const BoxIndex index(boxes);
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

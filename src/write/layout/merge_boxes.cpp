#include "write/layout/merge_boxes.hpp"

#include <algorithm>

namespace cistern::layout {
namespace {

/// Orders boxes by their extents across `axis`, which are equal if they lie in one line along it.
std::strong_ordering compare_across(const Box& left, const Box& right, std::size_t axis) {
    for (std::size_t other = 0; other < left.shape.size(); ++other) {
        const auto order = std::pair(left.offset[other], left.shape[other]) <=>
                           std::pair(right.offset[other], right.shape[other]);
        if (other != axis && std::is_neq(order)) {
            return order;
        }
    }
    return std::strong_ordering::equal;
}

bool continues(const Box& first, const Box& second, std::size_t axis) {
    return first.offset[axis] + first.shape[axis] == second.offset[axis] &&
           std::is_eq(compare_across(first, second, axis));
}

std::vector<MergedBox> join_along(std::vector<MergedBox> boxes, std::size_t axis) {
    std::ranges::sort(boxes, [axis](const MergedBox& left, const MergedBox& right) {
        const auto order = compare_across(left.box, right.box, axis);
        return std::is_eq(order) ? left.box.offset[axis] < right.box.offset[axis]
                                 : std::is_lt(order);
    });
    std::vector<MergedBox> joined;
    for (MergedBox& next : boxes) {
        if (!joined.empty() && continues(joined.back().box, next.box, axis)) {
            joined.back().box.shape[axis] += next.box.shape[axis];
            std::ranges::copy(next.members, std::back_inserter(joined.back().members));
        } else {
            joined.push_back(std::move(next));
        }
    }
    return joined;
}

Box bounds_of(const BoxList& boxes, const std::vector<std::size_t>& chosen) {
    Box bounds = boxes.box(chosen.front());
    for (std::size_t axis = 0; axis < boxes.axes(); ++axis) {
        std::uint64_t end = 0;
        for (const std::size_t index : chosen) {
            bounds.offset[axis] = std::min(bounds.offset[axis], boxes.offset(index)[axis]);
            end = std::max(end, boxes.offset(index)[axis] + boxes.shape(index)[axis]);
        }
        bounds.shape[axis] = end - bounds.offset[axis];
    }
    return bounds;
}

}  // namespace

std::vector<MergedBox> merge_boxes(const BoxList& boxes, const std::vector<std::size_t>& chosen) {
    if (chosen.empty()) {
        return {};
    }
    std::uint64_t elements = 0;
    for (const std::size_t index : chosen) {
        elements += boxes.elements(index);
    }
    if (Box bounds = bounds_of(boxes, chosen); bounds.shape.elements() == elements) {
        return {{std::move(bounds), chosen}};
    }
    std::vector<MergedBox> merged;
    merged.reserve(chosen.size());
    for (const std::size_t index : chosen) {
        merged.push_back({boxes.box(index), {index}});
    }
    for (std::size_t axis = boxes.axes(); axis-- > 0;) {
        merged = join_along(std::move(merged), axis);
    }
    for (MergedBox& each : merged) {
        std::ranges::sort(each.members);
    }
    return merged;
}

}  // namespace cistern::layout

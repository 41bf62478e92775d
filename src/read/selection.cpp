#include "read/selection.hpp"

#include "base/limits.hpp"
#include "read/memory.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::reader {
namespace {

using Stored = format::decode::Selection;
using format::decode::unlimited;

constexpr format::decode::Structure a_selection{"selection of a mapping", format::no_address};

/// The length of a block and the distance between two. One endless block counts as many of 1.
std::pair<std::uint64_t, std::uint64_t> pattern_of(const Stored& stored, std::size_t axis) {
    if (stored.block[axis] == unlimited) {
        return {1, 1};
    }
    const std::uint64_t block = stored.block[axis];
    const std::uint64_t stride = stored.count[axis] > 1 ? stored.stride[axis] : block;
    a_selection.require(block > 0 && stride >= block, "has blocks that overlap");
    return {block, stride};
}

}  // namespace

std::optional<std::size_t> unlimited_axis(const Stored& stored) {
    for (std::size_t axis = 0; axis < stored.count.size(); ++axis) {
        if (stored.count[axis] == unlimited || stored.block[axis] == unlimited) {
            return axis;
        }
    }
    return std::nullopt;
}

std::uint64_t places_below(const Stored& stored, std::size_t axis, std::uint64_t extent) {
    const auto [block, stride] = pattern_of(stored, axis);
    const std::uint64_t room = extent - std::min(extent, stored.start[axis]);
    return room / stride * block + std::min(room % stride, block);
}

Selection::Selection(const Stored& stored, const Shape& shape, std::uint64_t places)
    : bounds_{Shape::filled(shape.size(), unlimited), Shape::filled(shape.size(), 0)} {
    const auto has_axes = [&](const Shape& numbers) { return numbers.size() == shape.size(); };
    switch (stored.kind) {
        case Stored::Kind::none:
            return;
        case Stored::Kind::points:
            throw UnsupportedError("a mapping of this virtual dataset is a list of points");
        case Stored::Kind::all:
            elements_ = shape.elements();
            if (elements_ > 0 && !shape.empty()) {
                add_boxes(std::array{Box{Shape::filled(shape.size(), 0), shape}}, 0);
            }
            break;
        case Stored::Kind::regular:
            a_selection.require(has_axes(stored.start), "has other axes than its dataset");
            add_regular(stored, places);
            break;
        case Stored::Kind::boxes:
            a_selection.require(std::ranges::all_of(stored.boxes, has_axes, &Box::offset),
                                "has other axes than its dataset");
            if (std::vector<Box> boxes = stored.boxes; !boxes.empty()) {
                std::ranges::sort(boxes, std::ranges::lexicographical_compare, &Box::offset);
                add_boxes(boxes, 0);
            }
    }
    if (elements_ > 0) {  // So far, the shape holds the ends.
        std::ranges::transform(bounds_.shape, bounds_.offset, bounds_.shape.begin(), std::minus());
        a_selection.require(!exceeds(bounds_.shape, 1, limits::dataset_bytes), "is too large");
    }
}

void Selection::add_regular(const Stored& stored, std::uint64_t places) {
    const std::optional<std::size_t> endless = unlimited_axis(stored);
    if (std::ranges::count(stored.count, 0) + std::ranges::count(stored.block, 0) > 0 ||
        (endless && places == 0)) {
        return;
    }
    for (std::size_t axis = stored.start.size(); axis-- > 0;) {
        const auto [block, stride] = pattern_of(stored, axis);
        const std::uint64_t start = stored.start[axis];
        const std::uint64_t count = axis == endless ? places / block : stored.count[axis];
        const std::uint64_t next = a_selection.sum(start, a_selection.product(count, stride));
        const std::size_t below = levels_.empty() ? 0 : levels_.size() - 1;
        Level level;
        if (count > 0) {
            level.push_back(stride == block ? Span{start, next - start, next - start, 1, below}
                                            : Span{start, block, stride, count, below});
        }
        if (axis == endless && places % block > 0) {
            level.push_back({next, places % block, block, 1, below});
        }
        add_level(std::move(level), axis);
    }
}

void Selection::add_boxes(std::span<const Box> boxes, std::size_t axis) {
    Level level;
    while (!boxes.empty()) {
        const std::uint64_t start = boxes.front().offset[axis];
        const std::uint64_t block = boxes.front().shape[axis];
        const auto end = std::ranges::find_if(boxes, [&](const Box& box) {
            return box.offset[axis] != start || box.shape[axis] != block;
        });
        if (!level.empty() && start < level.back().end()) {
            throw UnsupportedError("a mapping of this virtual dataset has boxes that interlock");
        }
        if (axis + 1 < bounds_.shape.size()) {
            add_boxes({boxes.begin(), end}, axis + 1);
        }
        level.push_back({start, block, block, 1, levels_.empty() ? 0 : levels_.size() - 1});
        boxes = {end, boxes.end()};
    }
    add_level(std::move(level), axis);
}

void Selection::add_level(Level level, std::size_t axis) {
    elements_ = 0;
    for (Span& span : level) {
        if (axis + 1 < bounds_.shape.size()) {
            const Span& last = levels_[span.below].back();
            span.each = last.before + last.count * last.block * last.each;
        }
        span.before = elements_;
        elements_ =
            a_selection.sum(elements_, a_selection.product(span.count * span.block, span.each));
        a_selection.require(
            std::max(span.start, span.end()) <= limits::dataset_bytes && span.end() > span.start,
            "is too large");
        bounds_.offset[axis] = std::min(bounds_.offset[axis], span.start);
        bounds_.shape[axis] = std::max(bounds_.shape[axis], span.end());
    }
    levels_.push_back(std::move(level));
}

void Selection::for_each_run(const Box& box, const Visitor& visit) const {
    Box run{box.offset, Shape::filled(box.shape.size(), 1)};
    if (!levels_.empty()) {
        walk(levels_.back(), 0, 0, box, run, visit);
    } else if (elements_ > 0) {
        visit(run, 0);
    }
}

void Selection::walk(const Level& level, std::size_t axis, std::uint64_t first, const Box& box,
                     Box& run, const Visitor& visit) const {
    const std::uint64_t low = box.offset[axis];
    const std::uint64_t high = low + box.shape[axis];
    for (auto span = std::ranges::upper_bound(level, low, {}, &Span::end);
         span != level.end() && span->start < high; ++span) {
        for (std::uint64_t block = (low - std::min(low, span->start)) / span->stride;
             block < span->count && span->start + block * span->stride < high; ++block) {
            const std::uint64_t start = span->start + block * span->stride;
            const std::uint64_t end = std::min(start + span->block, high);
            for (std::uint64_t place = std::max(start, low); place < end; ++place) {
                const std::uint64_t number =
                    first + span->before + (block * span->block + place - start) * span->each;
                run.offset[axis] = place;
                if (axis + 1 == box.shape.size()) {
                    run.shape[axis] = end - place;
                    visit(run, number);
                    break;
                }
                walk(levels_[span->below], axis + 1, number, box, run, visit);
            }
        }
    }
}

Selection::Run Selection::run_from(std::uint64_t number) const {
    Run run{bounds_.offset, 1};
    for (std::size_t axis = 0, level = levels_.size() - 1; axis < run.start.size(); ++axis) {
        const Span& span =
            *std::prev(std::ranges::upper_bound(levels_[level], number, {}, &Span::before));
        const std::uint64_t place = (number - span.before) / span.each;
        run.start[axis] = span.start + place / span.block * span.stride + place % span.block;
        run.length = span.block - place % span.block;
        number = (number - span.before) % span.each;
        level = span.below;
    }
    return run;
}

}  // namespace cistern::reader

#include "base/layout/box_list.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace cistern::layout {
namespace {

constexpr std::size_t leaf_boxes = 8;

bool meet(std::uint64_t start, std::uint64_t end, std::uint64_t offset, std::uint64_t extent) {
    return start < offset + extent && offset < end;
}

}  // namespace

void BoxList::reserve(std::size_t count) {
    ranks_.reserve(count);
    numbers_.reserve(2 * axes_ * count);
}

void BoxList::push_back(int rank, Numbers offset, Numbers shape) {
    ranks_.push_back(rank);
    numbers_.insert(numbers_.end(), offset.begin(), offset.end());
    numbers_.insert(numbers_.end(), shape.begin(), shape.end());
}

std::uint64_t BoxList::elements(std::size_t index) const noexcept {
    const Numbers extents = shape(index);
    return std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies<>());
}

bool BoxList::meets(std::size_t index, Numbers start, Numbers extents) const noexcept {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        if (!meet(start[axis], start[axis] + extents[axis], offset(index)[axis],
                  shape(index)[axis])) {
            return false;
        }
    }
    return true;
}

void BoxList::find(Numbers start, Numbers extents, std::vector<std::size_t>& found) const {
    found.clear();
    for (std::size_t index = 0; index < size(); ++index) {
        if (meets(index, start, extents)) {
            found.push_back(index);
        }
    }
}

bool BoxIndex::Node::is_leaf() const noexcept { return last - first <= leaf_boxes; }

BoxIndex::Node BoxIndex::Node::left() const noexcept {
    return {2 * number + 1, first, std::midpoint(first, last)};
}

BoxIndex::Node BoxIndex::Node::right() const noexcept {
    return {2 * number + 2, std::midpoint(first, last), last};
}

BoxIndex::BoxIndex(const BoxList& boxes) : boxes_(boxes), order_(boxes.size()) {
    std::iota(order_.begin(), order_.end(), 0U);
    const std::size_t nodes = 2 * std::bit_ceil(boxes.size() / leaf_boxes + 1);
    bounds_.resize(nodes * 2 * boxes.axes());
    build({0, 0, order_.size()});
}

void BoxIndex::build(const Node& node) {
    const std::size_t axes = boxes_.axes();
    std::uint64_t* const bounds = bounds_.data() + node.number * 2 * axes;
    // Halve along the axis on which the most boxes lie side by side.
    std::size_t widest = 0;
    double most = -1;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        std::uint64_t start = std::numeric_limits<std::uint64_t>::max();
        std::uint64_t end = 0;
        double extents = 0;
        for (std::size_t place = node.first; place < node.last; ++place) {
            const std::uint64_t offset = boxes_.offset(order_[place])[axis];
            const std::uint64_t extent = boxes_.shape(order_[place])[axis];
            start = std::min(start, offset);
            end = std::max(end, offset + extent);
            extents += static_cast<double>(extent);
        }
        bounds[2 * axis] = start;
        bounds[2 * axis + 1] = end;
        if (const double abreast = static_cast<double>(end - start) / std::max(extents, 1.0);
            abreast > most) {
            most = abreast;
            widest = axis;
        }
    }
    if (node.is_leaf()) {
        return;
    }
    if (axes > 0) {
        std::nth_element(order_.data() + node.first, order_.data() + node.left().last,
                         order_.data() + node.last, [&](std::uint32_t one, std::uint32_t other) {
                             return std::pair(boxes_.offset(one)[widest], one) <
                                    std::pair(boxes_.offset(other)[widest], other);
                         });
    }
    build(node.left());
    build(node.right());
}

void BoxIndex::find(BoxList::Numbers offset, BoxList::Numbers shape,
                    std::vector<std::size_t>& found) const {
    found.clear();
    search({0, 0, order_.size()}, offset, shape, found);
    std::ranges::sort(found);
}

bool BoxIndex::has_overlap() const {
    const Node root{0, 0, order_.size()};
    return overlap(root, root);
}

bool BoxIndex::overlap(const Node& one, const Node& other) const {
    const std::size_t axes = boxes_.axes();
    const std::uint64_t* const bounds = bounds_.data() + one.number * 2 * axes;
    const std::uint64_t* const others = bounds_.data() + other.number * 2 * axes;
    for (std::size_t start = 0; start < 2 * axes; start += 2) {
        if (bounds[start] >= others[start + 1] || others[start] >= bounds[start + 1]) {
            return false;
        }
    }
    const bool is_same = one.number == other.number;
    if (one.is_leaf() && other.is_leaf()) {
        for (std::size_t place = one.first; place < one.last; ++place) {
            const std::size_t box = order_[place];
            for (std::size_t next = is_same ? place + 1 : other.first; next < other.last; ++next) {
                if (boxes_.meets(order_[next], boxes_.offset(box), boxes_.shape(box))) {
                    return true;
                }
            }
        }
        return false;
    }
    if (is_same) {
        return overlap(one.left(), one.left()) || overlap(one.right(), one.right()) ||
               overlap(one.left(), one.right());
    }
    return one.last - one.first > other.last - other.first
               ? overlap(one.left(), other) || overlap(one.right(), other)
               : overlap(one, other.left()) || overlap(one, other.right());
}

void BoxIndex::search(const Node& node, BoxList::Numbers offset, BoxList::Numbers shape,
                      std::vector<std::size_t>& found) const {
    const std::size_t axes = boxes_.axes();
    const std::uint64_t* const bounds = bounds_.data() + node.number * 2 * axes;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        if (!meet(bounds[2 * axis], bounds[2 * axis + 1], offset[axis], shape[axis])) {
            return;
        }
    }
    if (!node.is_leaf()) {
        search(node.left(), offset, shape, found);
        search(node.right(), offset, shape, found);
        return;
    }
    for (std::size_t place = node.first; place < node.last; ++place) {
        if (boxes_.meets(order_[place], offset, shape)) {
            found.push_back(order_[place]);
        }
    }
}

}  // namespace cistern::layout

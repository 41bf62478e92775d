/// \file
/// Many boxes, and finding those that meet another.
#pragma once

#include <cistern/shape.hpp>

#include <span>

namespace cistern::layout {

/// Boxes with one number of axes, each with the rank that it came from, in two allocations.
class BoxList {
public:
    using Numbers = std::span<const std::uint64_t>;

    explicit BoxList(std::size_t axes = 0) noexcept : axes_(axes) {}

    void reserve(std::size_t count);
    void push_back(int rank, Numbers offset, Numbers shape);

    [[nodiscard]] std::size_t axes() const noexcept { return axes_; }
    [[nodiscard]] std::size_t size() const noexcept { return ranks_.size(); }
    [[nodiscard]] bool empty() const noexcept { return ranks_.empty(); }
    [[nodiscard]] const std::vector<int>& ranks() const noexcept { return ranks_; }

    [[nodiscard]] Numbers offset(std::size_t index) const noexcept {
        return {numbers_.data() + 2 * index * axes_, axes_};
    }
    [[nodiscard]] Numbers shape(std::size_t index) const noexcept {
        return {numbers_.data() + (2 * index + 1) * axes_, axes_};
    }
    [[nodiscard]] Box box(std::size_t index) const { return {offset(index), shape(index)}; }
    [[nodiscard]] std::uint64_t elements(std::size_t index) const noexcept;

    /// Whether a box of the list shares an element with the given one. Neither may be empty.
    [[nodiscard]] bool meets(std::size_t index, Numbers start, Numbers extents) const noexcept;

    /// Replaces `found` by all boxes that do, ascending, by looking at each.
    void find(Numbers start, Numbers extents, std::vector<std::size_t>& found) const;

private:
    std::size_t axes_;
    std::vector<int> ranks_;
    std::vector<std::uint64_t> numbers_;
};

/// A tree of bounding boxes over a list, which must outlive it and hold no empty box.
class BoxIndex {
public:
    explicit BoxIndex(const BoxList& boxes);

    /// As `BoxList::find`, in logarithmic time.
    void find(BoxList::Numbers offset, BoxList::Numbers shape,
              std::vector<std::size_t>& found) const;

    /// Whether any two of the boxes share an element. That is faster than a `find` for each.
    [[nodiscard]] bool has_overlap() const;

private:
    /// Node n covers a range of `order_`, and nodes 2n + 1 and 2n + 2 its halves.
    struct Node {
        std::size_t number;
        std::size_t first;
        std::size_t last;

        [[nodiscard]] bool is_leaf() const noexcept;
        [[nodiscard]] Node left() const noexcept;
        [[nodiscard]] Node right() const noexcept;
    };

    void build(const Node& node);
    /// Whether a box of one node meets another box of the other, which may be the same node.
    [[nodiscard]] bool overlap(const Node& one, const Node& other) const;
    void search(const Node& node, BoxList::Numbers offset, BoxList::Numbers shape,
                std::vector<std::size_t>& found) const;

    const BoxList& boxes_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint64_t> bounds_;  ///< For each node and axis, the start and the end.
};

}  // namespace cistern::layout

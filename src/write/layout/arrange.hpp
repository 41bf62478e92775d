/// \file
/// From the blocks that the ranks contribution to a dataset's shape and each block's place in it.
#pragma once

#include "base/layout/box_list.hpp"
#include "base/layout/local_block.hpp"
#include "write/layout/overlap.hpp"

namespace cistern::layout {

/// One rank's blocks of one dataset, each of which has passed `resolve`.
struct Contribution {
    Placement placement = Placement::joined;
    Shape frame;  ///< As in `LocalBlock`.
    std::size_t axes = 0;
    std::vector<std::uint64_t> numbers;  ///< For each block, its offset and then its shape.
    std::size_t blocks = 0;
    std::vector<std::size_t> shared = {};  ///< The numbers of those that are `shared()`.

    void add(const Box& box, bool is_shared = false);

    /// Joined blocks whose extents are all zero say nothing, and go with any other contribution.
    [[nodiscard]] bool is_blank() const;

    /// \throws MismatchError unless `other` has the same placement, frame and axes. `whence` tells
    /// where this contribution came from.
    void check_same_kind(const Contribution& other, std::string_view whence) const;

    friend bool operator==(const Contribution&, const Contribution&) = default;
};

/// How a dataset is spread over the ranks.
struct Decomposition {
    Placement placement = Placement::joined;
    Shape shape;
    /// The blocks that have elements, in rank order, then call order. They do not overlap.
    BoxList blocks;
    std::uint64_t elements = 0;  ///< Of the blocks.
    /// Null unless some were given as `shared()`. Then `blocks` are what is left of those.
    std::shared_ptr<const Origins> origins = {};

    [[nodiscard]] bool covers_all() const { return elements == shape.elements(); }

    /// The same blocks behind `rows` others along axis 0, as when a joined dataset grows.
    [[nodiscard]] Decomposition after(std::uint64_t rows) const;
};

/// Takes the contributions one at a time, so that they need not all be in memory.
///
/// Errors carry the rank at fault, and say what was expected and received: `MismatchError` if
/// ranks disagree, `UsageError` for overlap, a grid that does not fit, or a dataset too large.
class Arranger {
public:
    explicit Arranger(int ranks) noexcept : ranks_(ranks) {}

    /// \pre Ranks ascend.
    void add(int rank, const Contribution& contribution);

    /// Without any contribution: an empty joined dataset with one axis.
    [[nodiscard]] Decomposition finish();

private:
    void join(Decomposition& result) const;
    void tile(Decomposition& result) const;
    void place(Decomposition& result);

    int ranks_;
    int first_rank_ = -1;  ///< The rank that the others are compared with.
    std::string whence_;
    Contribution first_;
    std::size_t blank_axes_ = 1;  ///< Of joined blocks whose extents are all zero.
    BoxList blocks_;
    std::vector<std::size_t> shared_;  ///< Those of `blocks_` that are, ascending.
};

}  // namespace cistern::layout

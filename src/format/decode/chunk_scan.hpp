/// \file
/// Going through a box of the grid of chunks, in step with an index that may lack most of them.
#pragma once

#include <cistern/shape.hpp>

namespace cistern::format::decode {

/// A *cell* is a place for a chunk, given by its coordinates on the grid. The scan stands at the
/// first cell of its box, in C order, that is still wanted. An index skips to that cell, and the
/// scan skips to the next cell that the index has, so neither pays for what the other lacks.
class ChunkScan {
public:
    /// \pre The box has at least one cell.
    ChunkScan(Shape first, Shape last)
        : first_(std::move(first)), last_(std::move(last)), wanted_(first_) {}

    [[nodiscard]] bool is_done() const noexcept { return is_done_; }
    /// \pre `!is_done()`
    [[nodiscard]] const Shape& wanted() const noexcept { return wanted_; }

    void advance() noexcept { carry_before(wanted_.size()); }

    /// Moves to `cell`, or to the next of the box after it, but never back.
    /// \returns whether the scan stands at `cell`.
    bool skip_to(const Shape& cell) noexcept;

private:
    /// Moves to the next cell that differs on an axis before this one.
    void carry_before(std::size_t axis) noexcept;
    void restart_from(std::size_t axis) noexcept;

    Shape first_;
    Shape last_;
    Shape wanted_;
    bool is_done_ = false;
};

}  // namespace cistern::format::decode

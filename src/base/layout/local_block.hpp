/// \file
/// A user's `Block`, checked against its buffer.
#pragma once

#include "base/layout/buffer.hpp"

#include <cistern/block.hpp>

namespace cistern::layout {

using detail::Placement;

struct LocalBlock {
    Placement placement = Placement::joined;
    Shape frame;  ///< The process grid of a tiled block; the dataset's shape of a placed one.
    /// In the dataset. Until it has been laid out, a joined or tiled block's offset is zero, or the
    /// coordinates that a tile states, counted from 1.
    Box box;
    /// In the buffer. If the box has one axis, the view may have several.
    View memory;
    bool is_shared = false;
};

/// Checks all that one rank can know of a block.
/// \throws UsageError with what was expected and received.
[[nodiscard]] LocalBlock resolve(const Block& block, const Elements& buffer);

/// The payload itself, or a packed copy if its strides cannot follow the block's shape.
[[nodiscard]] Payload viewable_as(Payload payload, const Block& block);

}  // namespace cistern::layout

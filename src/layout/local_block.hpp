/// \file
/// A user's `Block`, checked against its buffer.
#pragma once

#include "layout/view.hpp"

#include <cistern/block.hpp>

namespace cistern::layout {

using detail::Placement;

struct LocalBlock {
    Placement placement = Placement::joined;
    Shape frame;  ///< The process grid of a tiled block; the dataset's shape of a placed one.
    Box box;      ///< In the dataset. The offset is zero until the block has been laid out.
    /// In the buffer. A flattened block's view keeps its axes, while its box has one.
    View memory;
};

/// Checks all that one rank can know of a block whose buffer has `count` elements, `stride_bytes`
/// apart (0: packed). \throws UsageError with what was expected and received.
[[nodiscard]] LocalBlock resolve(const Block& block, std::size_t count, std::size_t element_bytes,
                                 std::size_t stride_bytes);

}  // namespace cistern::layout

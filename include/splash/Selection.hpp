/// \file
/// The part of a buffer that is written.
#pragma once

#include <splash/Dimensions.hpp>

namespace splash {

/// Along each axis, element `i` comes from `offset + i * stride` in memory.
class Selection {
public:
    /// The whole buffer.
    Selection(Dimensions whole)  // NOLINT(*-explicit-*)
        : size(whole), count(whole), offset(0, 0, 0) {}
    Selection(Dimensions whole, Dimensions taken, Dimensions first)
        : size(whole), count(taken), offset(first) {}
    Selection(Dimensions whole, Dimensions taken, Dimensions first, Dimensions step)
        : size(whole), count(taken), offset(first), stride(step) {}

    void swapDims(uint32_t ndims) {
        size.swapDims(ndims);
        count.swapDims(ndims);
        offset.swapDims(ndims);
        stride.swapDims(ndims);
    }

    std::string toString() const {
        return "{size=" + size.toString() + ", count=" + count.toString() +
               ", offset=" + offset.toString() + ", stride=" + stride.toString() + "}";
    }

    Dimensions size;   ///< Of the whole buffer.
    Dimensions count;  ///< The elements that are taken.
    Dimensions offset;
    Dimensions stride;
};

}  // namespace splash

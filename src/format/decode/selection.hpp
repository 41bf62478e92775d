/// \file
/// Some elements of a dataspace (specification, appendix D).
#pragma once

#include "format/decode/cursor.hpp"

namespace cistern::format::decode {

/// It is stored without its dataspace, so whoever applies it must test its axes and its bounds.
struct Selection {
    enum class Kind : std::uint8_t {
        none,
        all,
        regular,  ///< On each axis, `count` runs of `block` elements, `stride` apart from `start`.
        boxes,    ///< The elements of `boxes`, in C order of the dataspace.
        points,   ///< `boxes` of one element each, in the order of the list.
    };

    Kind kind = Kind::none;
    Shape start = {};
    Shape stride = {};
    Shape count = {};  ///< One may be `unlimited`.
    Shape block = {};  ///< Likewise.
    std::vector<Box> boxes = {};
};

[[nodiscard]] Selection read_selection(Cursor& in);

}  // namespace cistern::format::decode

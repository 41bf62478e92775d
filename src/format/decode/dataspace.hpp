/// \file
/// The Dataspace message (specification IV.A.2.b).
#pragma once

#include "format/decode/cursor.hpp"

namespace cistern::format::decode {

struct Dataspace {
    Shape shape;      ///< Without axes for a scalar; `{0}` for a null dataspace.
    Shape max_shape;  ///< As many axes, none of them shorter. They may be `unlimited`.
    std::uint64_t elements = 0;
    bool is_null = false;
};

[[nodiscard]] Dataspace read_dataspace(Cursor in);

}  // namespace cistern::format::decode

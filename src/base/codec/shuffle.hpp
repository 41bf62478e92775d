/// \file
/// The byte shuffle: byte 0 of every element, then byte 1, and so on. Each such run is a "plane".
#pragma once

#include "base/codec/bytes.hpp"

namespace cistern::codec {

/// `in` and `out` have the same size and do not overlap; `element_bytes` is not 0. Bytes that
/// make no whole element stay at the end.
void shuffle(Input in, Output out, std::size_t element_bytes) noexcept;
void unshuffle(Input in, Output out, std::size_t element_bytes) noexcept;

}  // namespace cistern::codec

/// \file
/// Telling, at a fraction of the cost of trying, that bytes will not compress.
#pragma once

#include "base/codec/bytes.hpp"

namespace cistern::codec {

/// The fewest bytes that `is_noise` can judge.
inline constexpr std::size_t noise_sample_bytes = 2048;

/// Whether all values are about equally frequent and nothing long repeats, as in the low mantissa
/// bytes of most simulation data. Overwrites `spare`, which is at least as large as `bytes`.
[[nodiscard]] bool is_noise(Input bytes, Output spare);

}  // namespace cistern::codec

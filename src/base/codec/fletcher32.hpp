/// \file
/// HDF5's Fletcher-32 checksum.
#pragma once

#include "base/codec/bytes.hpp"

namespace cistern::codec {

inline constexpr std::size_t checksum_bytes = 4;

[[nodiscard]] std::uint32_t fletcher32(Input bytes) noexcept;

/// Sets the last `checksum_bytes` of `stored` to the checksum of those before them.
void append_fletcher32(Output stored) noexcept;

/// `stored` without its checksum. \throws FormatError if that is wrong.
[[nodiscard]] Input verify(Input stored);

}  // namespace cistern::codec

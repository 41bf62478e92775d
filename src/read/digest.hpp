/// \file
/// A number by which a dataset is recognised, however and wherever it is stored.
#pragma once

#include "read/dataset.hpp"

namespace cistern::reader {

/// The CRC-32 of the shape and the elements. Above 8 MiB it covers 16 pieces, evenly spread from
/// the first element to the last, so that its cost is bounded. Files record it: it must not change.
[[nodiscard]] std::uint64_t digest_of(const Dataset& dataset);

}  // namespace cistern::reader

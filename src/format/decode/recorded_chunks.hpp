/// \file
/// The checks of a dataset that has a `codec::ChunkRecord`.
#pragma once

#include "base/codec/zero_check.hpp"
#include "format/decode/dataset.hpp"

namespace cistern::format::decode {

/// Checks that the index of a chunked dataset is well formed, and has not lost entries without
/// clearing them, which libhdf5 never does. Returns the check for each of its chunks. Does nothing
/// for a dataset without a record. \throws FormatError
[[nodiscard]] std::optional<codec::ZeroCheck> check_recorded_chunks(const Object& object,
                                                                    const Dataset& dataset);

}  // namespace cistern::format::decode

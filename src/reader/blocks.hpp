/// \file
/// The regions of a dataset that have storage.
#pragma once

#include "reader/dataset.hpp"

namespace cistern::reader {

/// The stored chunks in C order, cut at the dataset's edge. Any other dataset is one region or
/// none.
[[nodiscard]] std::vector<Box> stored_regions(const Dataset& dataset);

}  // namespace cistern::reader

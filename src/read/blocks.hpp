/// \file
/// The regions of a dataset that have storage.
#pragma once

#include "read/dataset.hpp"

namespace cistern::reader {

/// The stored chunks in C order, cut at the dataset's edge. Those of a virtual dataset are what its
/// sources store, where they appear in it. Any other dataset is one region or none.
[[nodiscard]] std::vector<Box> stored_regions(const Dataset& dataset);

}  // namespace cistern::reader

/// \file
/// The list of a virtual dataset's sources.
#pragma once

#include "format/dataset.hpp"
#include "format/encode/global_heap.hpp"

namespace cistern::format {

/// Adds the mappings of a virtual dataset of this `shape` to the heap. Empty boxes are left out.
/// \throws UsageError if a target leaves the shape, or differs in size from its source.
[[nodiscard]] GlobalHeapId write_mappings(GlobalHeap& heap, const Shape& shape,
                                          std::span<const Mapping> mappings);

}  // namespace cistern::format

/// \file
/// The global heap: values of variable length, and virtual mappings (specification III.E).
#pragma once

#include "format/decode/file.hpp"
#include "format/encode/global_heap.hpp"

namespace cistern::format::decode {

[[nodiscard]] inline GlobalHeapId read_heap_id(Cursor& in) { return {in.pointer(), in.u32()}; }

[[nodiscard]] Piece global_heap_object(const File& file, const GlobalHeapId& id);

}  // namespace cistern::format::decode

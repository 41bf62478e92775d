/// \file
/// A fractal heap, which holds the links of a large group or the attributes of a crowded object.
#pragma once

#include "format/encode/output.hpp"

namespace cistern::format {

/// An object's bytes, in two parts so that a large attribute's value need not be copied.
struct HeapObject {
    std::span<const std::byte> head;
    std::span<const std::byte> tail;

    [[nodiscard]] std::size_t size() const noexcept { return head.size() + tail.size(); }
};

struct FractalHeap {
    std::uint64_t address;
    /// For each object, its ID as a little-endian number.
    std::vector<std::uint64_t> ids;
};

/// Writes a heap whose IDs have `id_bytes`: 7 for links, 8 for attributes. Objects under 64 KiB lie
/// in blocks with a checksum; larger ones are "huge objects", which HDF5 gives none.
[[nodiscard]] FractalHeap write_fractal_heap(Output& out, std::size_t id_bytes,
                                             std::span<const HeapObject> objects);

}  // namespace cistern::format

/// \file
/// The global heap, which holds the mappings of virtual datasets and lists of references.
#pragma once

#include "format/encode/output.hpp"

namespace cistern::format {

struct GlobalHeapId {
    std::uint64_t collection = 0;  ///< Its address.
    std::uint32_t index = 0;       ///< Counts from 1.
};

inline void put_heap_id(Bytes& out, const GlobalHeapId& id) {
    out.u64(id.collection);
    out.u32(id.index);
}

/// Packs objects into collections. Nothing else may be written to the output until `finish`.
class GlobalHeap {
public:
    explicit GlobalHeap(Output& out) noexcept : out_(out) {}

    [[nodiscard]] GlobalHeapId add(std::span<const std::byte> object);

    /// Ends the open collection, if there is one.
    void finish();

private:
    Output& out_;
    GlobalHeapId last_;      ///< Its index is 0 while no collection is open.
    std::size_t start_ = 0;  ///< Of the open collection, in the output's buffer.
};

}  // namespace cistern::format

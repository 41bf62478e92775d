/// \file
/// Going through all the structures that belong to an object.
#pragma once

#include "base/file_ranges.hpp"
#include "format/decode/dataset.hpp"

namespace cistern::format::decode {

/// Gets a box of a dataset, and the bytes of the source that store it.
using StorageVisitor = std::function<void(const Box& box, FileRange bytes)>;

/// Visits each chunk, or all of a contiguous dataset. Other layouts have no such storage.
void for_each_stored(const File& file, const Dataset& dataset, const StorageVisitor& visit);

/// Loads all that libhdf5 reads as it deletes an object: its attributes, links, mappings and chunk
/// index. Returns the addresses to which its hard links lead.
[[nodiscard]] std::vector<std::uint64_t> load_structures(const Object& object,
                                                         const StorageVisitor& visit);

/// Visits the object at `top` and, depth first and each once, all that the visits return.
void for_each_below(
    std::uint64_t top,
    const std::function<std::vector<std::uint64_t>(std::uint64_t address, unsigned depth)>& visit);

}  // namespace cistern::format::decode

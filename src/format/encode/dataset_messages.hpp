/// \file
/// The messages that make an object a dataset.
#pragma once

#include "format/dataset.hpp"
#include "format/encode/global_heap.hpp"
#include "format/encode/object_header.hpp"

namespace cistern::format {

/// Appends the body of a Dataspace message. If it is `resizable`, every axis is unlimited.
void put_dataspace(Bytes& out, const Shape& shape, bool resizable);

/// What a Data Layout message points to, other than elements.
struct LayoutIndex {
    std::uint64_t chunk_tree = no_address;
    GlobalHeapId mappings = {};
};

/// Adds the shape, type, fill value, filters and layout of a dataset that has passed `check`.
void add_dataset_messages(ObjectHeader& header, const Dataset& dataset, const LayoutIndex& index);

}  // namespace cistern::format

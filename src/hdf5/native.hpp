/// \file
/// Working with any HDF5 type, also one that Cistern has no descriptor for.
#pragma once

#include "hdf5/handle.hpp"

#include <vector>

namespace cistern::h5 {

/// The bytes of an element.
[[nodiscard]] std::size_t size_of(hid_t type);

/// The same layout with every number in this machine's byte order. Unlike `H5Tget_native_type`, it
/// keeps all sizes and offsets, so a packed struct reads back as it was written.
[[nodiscard]] Datatype in_native_order(hid_t type);

/// Whether an element holds pointers, to strings or sequences of variable length.
[[nodiscard]] bool has_pointers(hid_t type);

/// Of a compound or an enumeration, in their order.
[[nodiscard]] std::vector<std::string> member_names(hid_t type);
[[nodiscard]] Datatype member_type(hid_t compound, std::size_t index);

/// What an array, an enumeration or a sequence is made of.
[[nodiscard]] Datatype element_type(hid_t type);
[[nodiscard]] std::vector<hsize_t> array_extents(hid_t array);

}  // namespace cistern::h5

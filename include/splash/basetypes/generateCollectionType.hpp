/// \file
/// From an HDF5 type to its class.
#pragma once

#include <splash/basetypes/basetypes.hpp>

namespace splash {

/// A new object of the first built-in class that matches, or else a `ColTypeUnknown`. The caller
/// deletes it. Integers come back as `ColTypeInt8` to `ColTypeUInt64`.
CollectionType* generateCollectionType(hid_t id);

}  // namespace splash

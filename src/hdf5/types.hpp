/// \file
/// Between Cistern's type descriptors and HDF5's.
#pragma once

#include "hdf5/handle.hpp"

#include <cistern/type.hpp>

namespace cistern::h5 {

/// The HDF5 type of this layout in memory, as h5py would store it. `encoding` is that of strings.
/// \throws UsageError unless `is_writable(type)`.
[[nodiscard]] Datatype to_hdf5(const Type& type, H5T_cset_t encoding = H5T_CSET_UTF8);

/// The native type that holds a stored one without loss, whatever its byte order. What has no
/// such type is `Kind::other`.
[[nodiscard]] Type describe(hid_t type);

}  // namespace cistern::h5

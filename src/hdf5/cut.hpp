/// \file
/// Making it safe for HDF5 to cut a dataset that has filters.
#pragma once

#include "hdf5/storage.hpp"

#include <functional>

namespace cistern::h5 {

/// When `H5Dset_extent` cuts through a chunk, HDF5 clears the part beyond the new edge and encodes
/// the chunk anew, with all filters. If the stored size stays the same, it leaves the old filter
/// mask in the index, and a chunk that had skipped compression then reads as its compressed stream.
///
/// So this encodes each chunk that `shape` cuts through, and that has skipped a filter, with all of
/// them. Reopen the dataset afterwards, since HDF5 caches old masks.
/// On an MPI-IO file it is collective, and `wait_for_all` must be a barrier.
void prepare_cut(hid_t dataset, const Shape& shape, const std::function<void()>& wait_for_all);

/// On an MPI-IO file every rank clears those chunks, so one may overwrite a chunk that another has
/// yet to read. With these access properties they stay in memory until the dataset is closed.
[[nodiscard]] Properties access_for_cut(hid_t dataset, const Shape& shape);

}  // namespace cistern::h5

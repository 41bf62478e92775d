/// \file
/// Writing raw bytes into a dataset that another program may have made.
#pragma once

#include "hdf5/handle.hpp"
#include "write/engine/round.hpp"

namespace cistern::engine::direct {

/// Checks that the dataset stores its elements as `type` lays them out in memory, in this file,
/// with zeros for what is unwritten. \throws UsageError, MissingFilterError
void check_writable_as_bytes(hid_t dataset, hid_t type, const Update& update);

/// Gives a contiguous dataset storage, and returns true, if it had none.
bool allocate_if_missing(hid_t dataset, const Update& update);

}  // namespace cistern::engine::direct

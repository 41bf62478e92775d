/// \file
/// Writing in parallel into a dataset that was made without MPI-IO: by the `direct` engine, or by
/// another program.
#pragma once

#include "hdf5/handle.hpp"
#include "write/comm/communicator.hpp"
#include "write/engine/round.hpp"

namespace cistern::engine::mpio {

/// Collective. Makes an existing dataset ready for the update's blocks.
///
/// Parallel HDF5 takes it that every unfiltered chunk has storage. Where one has none, the ranks
/// that write to it would each allocate some, and end up with different ideas of the file.
/// \throws UsageError for storage that ranks cannot share.
void adopt(const comm::Communicator& comm, hid_t dataset, const Update& update);

}  // namespace cistern::engine::mpio

/// \file
/// Opening a committed iteration on all ranks.
#pragma once

#include "hdf5/handle_manager.hpp"
#include "read/series/catalog.hpp"
#include "write/comm/communicator.hpp"

#include <cistern/reader.hpp>

namespace cistern::collector {

/// Collective. All ranks get the same version of the iteration.
[[nodiscard]] Reader open_reader(const comm::Communicator& comm, const series::Catalog& catalog,
                                 std::uint64_t id,
                                 const std::shared_ptr<h5::HandleManager>& handles);

}  // namespace cistern::collector

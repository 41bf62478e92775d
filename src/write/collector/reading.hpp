/// \file
/// Opening a committed iteration on all ranks.
#pragma once

#include "read/open_files.hpp"
#include "write/comm/communicator.hpp"
#include "write/series/catalog.hpp"

#include <cistern/reader.hpp>

namespace cistern::collector {

/// Collective. All ranks get the same version of the iteration.
[[nodiscard]] Reader open_reader(const comm::Communicator& comm, const series::Catalog& catalog,
                                 std::uint64_t id,
                                 const std::shared_ptr<reader::OpenFiles>& handles);

}  // namespace cistern::collector

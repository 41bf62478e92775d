/// \file
/// From the ranks' counters to what `Writer::stats` reports.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/transport/counters.hpp"

#include <cistern/writer.hpp>

namespace cistern::collector {

/// Local. This rank's bytes and times.
[[nodiscard]] WriteStats own_stats(const transport::Counters& counters, int rank);

/// Collective. All ranks' bytes, and the slowest rank of each phase.
[[nodiscard]] WriteStats gather_stats(const transport::Counters& counters,
                                      const comm::Communicator& comm);

}  // namespace cistern::collector

/// \file
/// Gathering what the ranks have to say in a round, without hearing the same thing twice.
#pragma once

#include "comm/communicator.hpp"
#include "layout/record.hpp"

namespace cistern::comm {

/// Collective. Gathers every rank's extents, but each distinct catalogue from one rank only, so
/// that the traffic grows with ranks x decompositions rather than with ranks x datasets.
[[nodiscard]] layout::Census take_census(const Communicator& comm, const layout::Statement& mine);

}  // namespace cistern::comm

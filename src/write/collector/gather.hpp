/// \file
/// Gathering the ranks' requests for a round, with as few messages as will do.
#pragma once

#include "write/comm/handshake.hpp"
#include "write/plan/merge.hpp"

namespace cistern::collector {

/// Local. Adds to a round's handshake what lets `gather_requests` skip its messages.
void announce_requests(comm::CallInfo& mine, const plan::PackedRequests& own,
                       const plan::DecompositionCache& cache);

/// Collective. Each distinct set of descriptions travels from one rank, and only decompositions
/// that are not in the cache are gathered. If all ranks ask for the same, with one decomposition
/// that is in the cache, the handshake has said so and nothing is sent at all.
///
/// An error is thrown on all ranks, or else kept in `outcome` for the caller to agree on.
[[nodiscard]] plan::MergedRequests gather_requests(const comm::Communicator& comm,
                                                   const plan::PackedRequests& own,
                                                   const comm::CallSummary& summary,
                                                   plan::DecompositionCache& cache,
                                                   Outcome& outcome);

}  // namespace cistern::collector

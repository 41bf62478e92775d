/// \file
/// Which rank owns which range of ids.
#pragma once

#include "write/routing/exchange.hpp"

namespace cistern::routing {

/// Collective. Cuts this rank's sorted ids by their owners.
///
/// The ranges ascend with the rank, start at multiples of `granule`, and are chosen so that each
/// rank receives about as many ids as it gives. So its memory follows its own part, however the ids
/// are spread, and a rank without ids owns none.
[[nodiscard]] Bounds cut_by_owner(const comm::Communicator& comm,
                                  std::span<const std::uint64_t> sorted_ids, std::uint64_t granule);

}  // namespace cistern::routing

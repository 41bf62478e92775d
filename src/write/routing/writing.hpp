/// \file
/// The step before a round that has indexed blocks: their rows go to the ranks that own their
/// ranges of ids, which queue them as placed blocks. So planning and engines know nothing of ids.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/plan/queue.hpp"

#include <functional>

namespace cistern::routing {

/// Given a dataset's name, its type, and all that this rank asks of it in the round: the element
/// that its unwritten rows read as, or an empty one if those rows must be left alone. One rank that
/// says so is enough.
using GapElement = std::function<std::vector<std::byte>(const std::string&, const Type&,
                                                        const plan::DatasetSpec&)>;

/// Collective, also for ranks without indexed blocks. Replaces those of `queue` by placed ones.
/// \throws the same error on all ranks.
void send_rows(const comm::Communicator& comm, plan::Queue& queue, const GapElement& gap_element);

}  // namespace cistern::routing

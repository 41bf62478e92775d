/// \file
/// From a round's plan to the engine's steps.
#pragma once

#include "collector/inventory.hpp"
#include "collector/queue.hpp"

#include <functional>

namespace cistern::collector {

/// What holds for all rounds of an iteration.
struct Policy {
    const Options& options;
    Access access;
    bool for_parallel_hdf5;
    int rank;
    std::function<void(const std::string&)> warn;
};

/// Local. Checks the plan against the inventory and enters it there, chooses how new datasets are
/// stored, and takes this rank's blocks from the queue. Errors are the same on all ranks.
[[nodiscard]] engine::Round schedule(const layout::Plan& plan, const Policy& policy,
                                     Inventory& inventory, Queue& queue);

}  // namespace cistern::collector

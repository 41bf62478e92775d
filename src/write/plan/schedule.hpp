/// \file
/// From a round's plan to the engine's updates.
#pragma once

#include "write/plan/inventory.hpp"
#include "write/plan/merge.hpp"
#include "write/plan/queue.hpp"

#include <functional>

namespace cistern::plan {

/// What holds for all rounds of an iteration.
struct ScheduleOptions {
    const Options& options;
    Access access;
    bool for_parallel_hdf5;
    std::uint64_t least_contiguous_bytes;  ///< As in `layout::ChunkNeeds`.
    int rank;
    bool is_another_jobs;  ///< The iteration's contents, if it has any.
    std::function<void(const std::string&)> warn;
};

/// Local. Checks the plan against the inventory and enters it there, chooses how new datasets are
/// stored, and takes this rank's blocks from the queue. Errors are the same on all ranks.
[[nodiscard]] Round schedule(const MergedRequests& plan, const ScheduleOptions& policy,
                             Inventory& inventory, Queue& queue);

}  // namespace cistern::plan

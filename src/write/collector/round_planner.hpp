/// \file
/// From what the ranks have queued to the rounds that an engine writes.
#pragma once

#include "write/collector/attributes.hpp"
#include "write/collector/mesh_fields.hpp"
#include "write/comm/handshake.hpp"
#include "write/plan/forms.hpp"
#include "write/transport/counters.hpp"

#include <cistern/writer.hpp>

namespace cistern::collector {

/// Holds what one iteration has been asked for, and what it contains so far.
class RoundPlanner {
public:
    RoundPlanner(const comm::Communicator& comm, plan::ScheduleOptions options,
                 plan::DecompositionCache& cache, plan::Inventory inventory,
                 transport::Counters& counters)
        : comm_(comm),
          options_(std::move(options)),
          cache_(cache),
          counters_(counters),
          inventory_(std::move(inventory)) {}

    [[nodiscard]] plan::Queue& queue() noexcept { return queue_; }
    [[nodiscard]] PendingAttributes& attributes() noexcept { return attributes_; }
    [[nodiscard]] plan::Inventory& inventory() noexcept { return inventory_; }
    [[nodiscard]] plan::Forms forms() noexcept { return {options_, inventory_}; }
    [[nodiscard]] MeshFields& mesh_fields() noexcept { return mesh_fields_; }

    /// Local. Tells the round's handshake what this rank has queued.
    void announce(comm::CallInfo& mine);

    /// Collective, if that handshake has told of indexed blocks. It must then be repeated.
    void send_indexed_rows();

    /// Collective, after that handshake. Sums up the numbers of the ranks that are in a `tally`.
    [[nodiscard]] Tally tally(const comm::CallSummary& summary) const;

    /// Collective, after that handshake. Gathers, checks and plans what is queued. An error is
    /// thrown on all ranks, or else kept in `outcome` for the caller to agree on.
    [[nodiscard]] plan::Round plan(const comm::CallSummary& summary, Outcome& outcome);

    /// Collective, after the last round has been planned. The attributes of all ranks, on those
    /// that build the metadata.
    [[nodiscard]] plan::Attributes merge_attributes();

    /// Local. Checks what only the commit of iteration `id` can, and adds Cistern's own attributes.
    void finish_attributes(const series::Catalog& catalog, std::uint64_t id,
                           plan::Attributes& attributes);

private:
    const comm::Communicator& comm_;
    plan::ScheduleOptions options_;
    plan::DecompositionCache& cache_;
    transport::Counters& counters_;
    plan::Queue queue_;
    plan::PackedRequests announced_;
    PendingAttributes attributes_;
    plan::Inventory inventory_;
    MeshFields mesh_fields_;
};

/// Moves attributes to the updates that create their datasets. libhdf5 sets them much faster while
/// a dataset is open.
void hand_to_new_datasets(plan::Attributes& attributes, plan::Round& round);

}  // namespace cistern::collector

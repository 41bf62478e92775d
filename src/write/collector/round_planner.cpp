#include "write/collector/round_planner.hpp"

#include "write/collector/gather.hpp"
#include "write/routing/writing.hpp"

namespace cistern::collector {
namespace {

using comm::Signal;
using transport::Phase;
using transport::Stopwatch;

/// What chunks take in the file, only the engine knows.
void count_bytes(const plan::Round& round, transport::Counters& counters) {
    for (const plan::Update& update : round.updates) {
        for (const plan::SourceBlock& source : update.sources) {
            const std::uint64_t bytes = update.bytes_of(source.box().shape);
            counters.bytes_in += source.box().shape.elements() * source.given_type().size();
            counters.bytes_stored += update.is_chunked() ? 0 : bytes;
        }
    }
}

}  // namespace

void RoundPlanner::announce(comm::CallInfo& mine) {
    const Stopwatch stopwatch(counters_, Phase::plan);
    announced_ = plan::encode(queue_.requests(), attributes_.notes());
    mine.with(Signal::queued, !queue_.empty() || !attributes_.notes().empty());
    mine.with(Signal::tally, queue_.tally() != 0);
    mine.with(Signal::indexed, queue_.has_indexed());
    mine.with(Signal::mesh_fields, mesh_fields_.has_queued());
    announce_requests(mine, announced_, cache_);
}

void RoundPlanner::send_indexed_rows() {
    const Stopwatch stopwatch(counters_, Phase::plan);
    const auto gap_element = [&](const std::string& name, const Type& type,
                                 const plan::DatasetSpec& spec) -> std::vector<std::byte> {
        const plan::Node* const node = inventory_.find(name);
        // `append` replaces a dataset of an earlier commit, unless that is also resized.
        if (node != nullptr &&
            (!node->is_inherited || options_.access != Access::append || spec.resized)) {
            return {};  // Its other rows may hold values.
        }
        const auto has_fill = [](const DatasetRule& rule) { return rule.options.fill.has_value(); };
        const bool may_have_fill =
            spec.options.fill || std::ranges::any_of(options_.options.datasets, has_fill);
        return std::vector<std::byte>(may_have_fill ? 0 : type.size());
    };
    routing::send_rows(comm_, queue_, gap_element);
}

Tally RoundPlanner::tally(const comm::CallSummary& summary) const {
    Tally tally;
    if (summary.any(Signal::tally)) {
        for (int rank = 0;
             const std::uint64_t value : comm_.all_gather(std::array{queue_.tally()})) {
            tally.before += rank++ < comm_.rank() ? value : 0;
            tally.total += value;
            tally.largest = std::max(tally.largest, value);
        }
    }
    return tally;
}

plan::Round RoundPlanner::plan(const comm::CallSummary& summary, Outcome& outcome) {
    const Stopwatch stopwatch(counters_, Phase::plan);
    plan::MergedRequests merged = gather_requests(comm_, announced_, summary, cache_, outcome);
    attempt(outcome, [&] {
        for (const auto& [path, rank] : merged.removals) {
            mesh_fields_.forget(path);
        }
    });
    if (summary.any(Signal::mesh_fields)) {
        mesh_fields_.join(comm_);
    }
    plan::Round round;
    attempt(outcome, [&] {
        round = schedule(merged, options_, inventory_, queue_);
        attributes_.end_round(merged.removals);
        count_bytes(round, counters_);
    });
    cache_.trim();
    queue_ = {};
    return round;
}

plan::Attributes RoundPlanner::merge_attributes() {
    const Stopwatch stopwatch(counters_, Phase::plan);
    return std::move(attributes_).merge(comm_, comm_.is_root() || options_.for_parallel_hdf5);
}

void RoundPlanner::finish_attributes(const series::Catalog& catalog, std::uint64_t id,
                                     plan::Attributes& attributes) {
    inventory_.check_owners(attributes);
    forms().finish_attributes(attributes);
    mesh_fields_.record(attributes);
    if (comm_.is_root()) {
        mesh_fields_.check(catalog, id, inventory_);
    }
}

void hand_to_new_datasets(plan::Attributes& attributes, plan::Round& round) {
    for (plan::Update& update : round.updates) {
        if (update.is_new) {
            update.attributes.insert(attributes.extract(update.name));
        }
    }
}

}  // namespace cistern::collector

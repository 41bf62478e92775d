#include "write/engine/direct/addresses.hpp"

#include "base/limits.hpp"
#include "write/comm/ask_root.hpp"

namespace cistern::engine::direct {
namespace {

using transport::Phase;
using transport::Stopwatch;

/// For a smaller dataset, the space that it could reuse is not worth the messages.
constexpr std::uint64_t least_reusing_bytes = 64 * KiB;

/// Where in a contiguous dataset each block starts, and on which node it is.
std::vector<layout::NodeRange> block_starts(const Step& step, auto node_of) {
    const layout::BoxList& blocks = step.decomposition->blocks;
    std::vector<layout::NodeRange> starts;
    starts.reserve(blocks.size());
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        std::uint64_t element = 0;
        for (std::size_t axis = 0; axis < blocks.axes(); ++axis) {
            element = element * step.storage.shape[axis] + blocks.offset(block)[axis];
        }
        starts.push_back({element * step.type.size(), node_of(blocks.ranks()[block])});
    }
    std::ranges::sort(starts, {}, &layout::NodeRange::start);
    return starts;
}

}  // namespace

AddressPlanner::AddressPlanner(transport::SharedFile& file, std::uint64_t stripe_bytes)
    : file_(file), stripe_bytes_(stripe_bytes) {}

void AddressPlanner::note_removals(const Round& round) noexcept {
    // On several nodes, the space that has been freed may lie in other nodes' stripes.
    reuses_space_ = reuses_space_ || (!round.removals.empty() && file_.nodes().nodes() == 1);
}

bool AddressPlanner::covers(const Step& step) const noexcept {
    // Only rank 0 knows the free space. It holds old bytes, so the dataset must be written whole.
    const bool may_reuse =
        reuses_space_ && step.is_covered && step.added_bytes >= least_reusing_bytes;
    return step.is_new && !step.stores_whole_chunks() && !may_reuse;
}

bool AddressPlanner::lacks_chunk_table(const Step& step) const noexcept {
    return covers(step) && step.is_chunked() && step.has_blocks && !step.route->chunk_table;
}

bool AddressPlanner::needs_no_message(const Round& round) const {
    return std::ranges::all_of(
        round.steps, [&](const Step& step) { return covers(step) && !lacks_chunk_table(step); });
}

void AddressPlanner::make_chunk_tables(const Round& round) {
    for (const Step& step : round.steps) {
        if (!lacks_chunk_table(step)) {
            continue;
        }
        Outcome outcome;
        std::shared_ptr<layout::ChunkTable> table;
        std::vector<std::uint64_t> cells;
        attempt(outcome, [&] {
            table = std::make_shared<layout::ChunkTable>();
            table->counts.resize(file_.nodes().nodes());
            for (const layout::Task& task : step.tasks()) {
                if (transport::writes(task, file_.comm().rank())) {
                    cells.push_back(task.cell);
                }
            }
        });
        auto own = comm::ask_root<layout::ChunkSlot, std::uint64_t>(
            file_.comm(), cells, outcome, [&](auto all, auto counts, auto slots) {
                const Stopwatch stopwatch(file_.counters(), Phase::metadata);
                table->assign(file_.nodes(), all, counts, slots);
            });
        table->own = std::move(own);
        file_.comm().maximise(table->counts);  // Only rank 0 has any.
        step.route->chunk_table = std::move(table);
    }
}

void AddressPlanner::count(const Round& round) {
    for (const Step& step : round.steps) {
        if (step.has_blocks) {
            bytes_so_far_ =
                std::min(limits::dataset_bytes,
                         bytes_so_far_ + step.decomposition->elements * step.type.size());
        }
    }
    const std::uint64_t worth_a_node =
        std::max(stripe_bytes_ / 4, std::min(stripe_bytes_, 4 * MiB));
    const std::size_t nodes = file_.nodes().nodes();
    const std::size_t storing = std::clamp<std::uint64_t>(bytes_so_far_ / worth_a_node, 1, nodes);
    nodes_per_group_ = (nodes + storing - 1) / storing;
}

std::uint64_t AddressPlanner::take_contiguous(const Step& step) {
    const std::uint64_t bytes = step.bytes_of(step.storage.shape);
    if (!step.has_blocks || file_.nodes().nodes() == 1) {
        return file_.space().take(0, bytes);
    }
    const auto node_of = [&](int rank) { return storing_node(file_.nodes().node_of(rank)); };
    return bytes <= stripe_bytes_
               ? file_.space().take(node_of(step.decomposition->blocks.ranks().front()), bytes)
               : file_.space().take_shared(bytes, block_starts(step, node_of));
}

DatasetAddresses AddressPlanner::take_chunks(const Step& step) {
    DatasetAddresses result{.table = step.route->chunk_table};
    result.places.reserve(result.table->counts.size());
    for (const std::uint64_t count : result.table->counts) {
        result.places.push_back(file_.space().take(storing_node(result.places.size()), count,
                                                   step.bytes_of(step.storage.chunk)));
    }
    return result;
}

void AddressPlanner::plan(const Round& round, transport::PlainWriter& writer) {
    count(round);
    planned_.assign(file_.comm().is_root() ? round.steps.size() : 0, {});
    for (std::size_t index = 0; index < round.steps.size(); ++index) {
        const Step& step = round.steps[index];
        if (!covers(step)) {
            continue;
        }
        DatasetAddresses result;
        if (!step.is_chunked() && !step.storage.is_compact) {
            result.contiguous = take_contiguous(step);
            std::ranges::fill(writer.addresses(index), result.contiguous);
        } else if (step.has_blocks) {
            result = take_chunks(step);
            std::ranges::transform(result.table->own, writer.addresses(index).begin(),
                                   [&](layout::ChunkSlot slot) {
                                       return result.places[slot.node].address(slot.index);
                                   });
        }
        if (file_.comm().is_root()) {
            planned_[index] = std::move(result);
        }
    }
}

}  // namespace cistern::engine::direct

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
std::vector<layout::NodeRange> block_starts(const Update& update, auto node_of) {
    const layout::BoxList& blocks = update.decomposition->blocks;
    std::vector<layout::NodeRange> starts;
    starts.reserve(blocks.size());
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        std::uint64_t element = 0;
        for (std::size_t axis = 0; axis < blocks.axes(); ++axis) {
            element = element * update.storage.shape[axis] + blocks.offset(block)[axis];
        }
        starts.push_back({element * update.type.size(), node_of(blocks.ranks()[block])});
    }
    std::ranges::sort(starts, {}, &layout::NodeRange::start);
    return starts;
}

}  // namespace

AddressPlanner::AddressPlanner(transport::SharedFile& file, std::uint64_t stripe_bytes)
    : file_(file), stripe_bytes_(stripe_bytes) {}

void AddressPlanner::note_removals(const Round& round) noexcept {
    // Otherwise the space that has been freed may lie in other nodes' extents.
    reuses_space_ = reuses_space_ || (!round.removals.empty() && file_.space().is_common());
}

bool AddressPlanner::covers(const Update& update) const noexcept {
    // Only rank 0 knows the free space. It holds old bytes, so the dataset must be written whole.
    const bool may_reuse =
        reuses_space_ && update.is_covered && update.added_bytes >= least_reusing_bytes;
    return update.is_new && !update.stores_whole_chunks() && !may_reuse;
}

bool AddressPlanner::lacks_chunk_table(const Update& update) const noexcept {
    return covers(update) && update.is_chunked() && update.has_blocks && !update.route->chunk_table;
}

bool AddressPlanner::needs_no_message(const Round& round) const {
    return std::ranges::all_of(round.updates, [&](const Update& update) {
        return covers(update) && !lacks_chunk_table(update);
    });
}

void AddressPlanner::make_chunk_tables(const Round& round) {
    for (const Update& update : round.updates) {
        if (!lacks_chunk_table(update)) {
            continue;
        }
        Outcome outcome;
        std::shared_ptr<layout::ChunkTable> table;
        std::vector<std::uint64_t> cells;
        attempt(outcome, [&] {
            table = std::make_shared<layout::ChunkTable>();
            table->counts.resize(file_.nodes().nodes());
            for (const layout::Task& task : update.tasks()) {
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
        update.route->chunk_table = std::move(table);
    }
}

void AddressPlanner::count(const Round& round) {
    for (const Update& update : round.updates) {
        if (update.has_blocks) {
            bytes_so_far_ =
                std::min(limits::dataset_bytes,
                         bytes_so_far_ + update.decomposition->elements * update.type.size());
        }
    }
    const std::uint64_t worth_a_node =
        std::max(stripe_bytes_ / 4, std::min(stripe_bytes_, 4 * MiB));
    const std::size_t nodes = file_.nodes().nodes();
    const std::size_t storing = std::clamp<std::uint64_t>(bytes_so_far_ / worth_a_node, 1, nodes);
    nodes_per_group_ = (nodes + storing - 1) / storing;
}

std::uint64_t AddressPlanner::take_contiguous(const Update& update) {
    const std::uint64_t bytes = update.bytes_of(update.storage.shape);
    if (!update.has_blocks || file_.space().is_common()) {
        return file_.space().take(0, bytes);
    }
    const auto node_of = [&](int rank) { return storing_node(file_.nodes().node_of(rank)); };
    return bytes <= stripe_bytes_
               ? file_.space().take(node_of(update.decomposition->blocks.ranks().front()), bytes)
               : file_.space().take_shared(bytes, block_starts(update, node_of));
}

DatasetAddresses AddressPlanner::take_chunks(const Update& update) {
    DatasetAddresses result{.table = update.route->chunk_table};
    result.places.reserve(result.table->counts.size());
    for (const std::uint64_t count : result.table->counts) {
        result.places.push_back(file_.space().take(storing_node(result.places.size()), count,
                                                   update.bytes_of(update.storage.chunk)));
    }
    return result;
}

void AddressPlanner::plan(const Round& round, transport::PlainWriter& writer) {
    count(round);
    planned_.assign(file_.comm().is_root() ? round.updates.size() : 0, {});
    for (std::size_t index = 0; index < round.updates.size(); ++index) {
        const Update& update = round.updates[index];
        if (!covers(update)) {
            continue;
        }
        DatasetAddresses result;
        if (!update.is_chunked() && !update.storage.is_compact) {
            result.contiguous = take_contiguous(update);
            std::ranges::fill(writer.addresses(index), result.contiguous);
        } else if (update.has_blocks) {
            result = take_chunks(update);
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

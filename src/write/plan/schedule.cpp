#include "write/plan/schedule.hpp"

#include "base/codec/pipeline.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "format/dataset.hpp"
#include "write/config/settings.hpp"
#include "write/layout/chunking.hpp"
#include "write/plan/axes.hpp"
#include "write/plan/forms.hpp"

#include <cistern/error.hpp>

namespace cistern::plan {
namespace {

using Blocks = std::shared_ptr<PlannedDecomposition>;

void check_size(const Shape& shape, const Type& type) {
    if (shape.elements() > limits::dataset_bytes / type.size() ||
        std::ranges::any_of(shape, [](auto extent) { return extent > limits::dataset_bytes; })) {
        throw UsageError(concat("expected at most 2^62 bytes, received ", shape, " of ", type));
    }
}

/// It lies in the dataset's header, as compact data does.
void check_fill(std::span<const std::byte> fill) {
    if (fill.size() > format::Compact::max_bytes) {
        throw UsageError(concat("fill: expected at most ", format::Compact::max_bytes,
                                " bytes, received ", fill.size()));
    }
}

/// The user's chunk shape, within a dataset that cannot grow into it.
Shape fitted_chunk(Shape chunk, const Storage& storage, const Type& type) {
    for (std::size_t axis = 0; axis < chunk.size() && !storage.resizable; ++axis) {
        chunk[axis] = std::min(chunk[axis], storage.shape[axis]);
    }
    if (chunk.elements() > limits::chunk_bytes / type.size()) {
        throw UsageError(
            concat("expected chunks of at most 1 GiB, received ", chunk, " of ", type));
    }
    return chunk.elements() == 0 ? Shape() : chunk;
}

/// In whole chunks. A size that no file can have stands for any larger one.
std::uint64_t bytes_on_disk(const Update& update, const Shape& shape) {
    if (!update.is_chunked()) {
        return update.bytes_of(shape);
    }
    const std::uint64_t chunk_bytes = update.bytes_of(update.storage.chunk);
    const std::uint64_t chunks = layout::ChunkGrid(shape, update.storage.chunk).count();
    return std::min(chunks, limits::dataset_bytes / chunk_bytes) * chunk_bytes;
}

/// Where `count` blocks of one rank, from `first` on, lie in the shared blocks that it has queued.
std::vector<QueuedBlock> pieces_of(const std::vector<QueuedBlock>& queued,
                                   const layout::Decomposition& whole, std::size_t first,
                                   std::size_t count) {
    const auto& [given, of_piece] = *whole.origins;
    const auto first_given = static_cast<std::size_t>(
        std::ranges::lower_bound(given.ranks(), whole.blocks.ranks()[first]) -
        given.ranks().begin());
    std::vector<QueuedBlock> pieces;
    pieces.reserve(count);
    for (std::size_t piece = first; piece < first + count; ++piece) {
        const auto& [payload, memory] = queued[of_piece[piece] - first_given];
        pieces.push_back(
            {payload, memory.part(whole.blocks.box(piece), given.offset(of_piece[piece]))});
    }
    return pieces;
}

class Scheduler {
public:
    Scheduler(const ScheduleOptions& policy, Inventory& inventory, Queue& queue)
        : policy_(policy), inventory_(inventory), queue_(queue), forms_(policy, inventory) {}

    Round run(const MergedRequests& plan) {
        for (const auto& [path, rank] : plan.required) {
            if (inventory_.find(path) == nullptr) {
                throw NotFoundError(concat("cannot remove ", quote(path), ": there is none"), rank);
            }
        }
        for (const auto& removal : plan.removals) {
            remove(removal.first);
        }
        const std::vector<std::string> named = learn_meanings(plan, policy_.options, inventory_);
        round_.updates.reserve(plan.datasets.size());
        for (const auto& [name, dataset] : plan.datasets) {
            try {
                if (dataset.spec->reused) {
                    reuse(name, *dataset.spec);
                    continue;
                }
                round_.updates.push_back(make_update(
                    name, dataset,
                    dataset.decomposition ? plan.decompositions[*dataset.decomposition].planned
                                          : nullptr,
                    queue_.take_blocks(name)));
            } catch (const Error&) {
                rethrow_about(name, dataset.rank);
            }
        }
        write_again(named);
        inventory_.check_originals(round_);
        return std::move(round_);
    }

private:
    void remove(const std::string& path) {
        if (inventory_.find(path) != nullptr) {  // It may be optional, or gone with its group.
            inventory_.erase(path);
            round_.removals.push_back(path);
        }
    }

    /// Replaces those of the datasets `named` that were rounded, and have turned out to be
    /// coordinates.
    void write_again(const std::vector<std::string>& named) {
        const std::size_t updates = round_.updates.size();
        for (const std::string& name : named) {
            if (std::optional<DatasetCopy> copy = forms_.take_copy(name)) {
                remove(name);
                round_.updates.push_back(
                    make_update(name, copy->plan, copy->blocks, std::move(copy->queued)));
            }
        }
        if (round_.updates.size() > updates) {
            std::ranges::sort(round_.updates, {}, &Update::name);
        }
    }

    /// Under `append` it replaces what was there, unless this iteration has written to that.
    void reuse(const std::string& path, const DatasetSpec& spec) {
        if (spec.type || spec.resized) {
            throw UsageError("it is reused, so it cannot be written or resized too");
        }
        const Node* const old = inventory_.find(path);
        if (old != nullptr && old->reused_from == spec.reused) {
            return;
        }
        const auto is_untouched = [&](const auto& entry) {
            return entry.second.is_inherited || !is_within(entry.first, path);
        };
        if (old != nullptr && !old->is_placeholder &&
            (policy_.access != Access::append ||
             !std::ranges::all_of(inventory_.nodes(), is_untouched))) {
            throw UsageError("cannot reuse it: this iteration has it already; remove it first");
        }
        remove(path);
        Node& node = inventory_.add(path);
        node.kind = ExistingObject::Kind::link;
        node.reused_from = spec.reused;
    }

    Update make_update(const std::string& name, const MergedDataset& plan, Blocks blocks,
                       std::vector<QueuedBlock> queued) {
        const DatasetSpec& spec = *plan.spec;
        Node* node = inventory_.find(name);
        if (node != nullptr && node->kind == ExistingObject::Kind::group) {
            throw UsageError("a group has this name; remove it first");
        }
        const bool is_replaced = node != nullptr && node->is_inherited &&
                                 policy_.access == Access::append && spec.type &&
                                 (spec.declared || !spec.resized);
        if (is_replaced || (node != nullptr && node->is_placeholder)) {
            remove(name);
            node = nullptr;
        }
        const Blocks given_blocks = blocks;
        Update update =
            node == nullptr ? create(name, spec, blocks) : change(name, *node, spec, blocks);
        Node& made = node != nullptr ? *node : *inventory_.find(name);
        if (!spec.options.dimensions.empty() || !policy_.options.datasets.empty()) {
            name_axes(made, name, node == nullptr, spec.options, policy_);
        }
        if (node == nullptr) {
            forms_.keep_copy(made, plan, given_blocks, queued);
        } else if (made.history) {
            made.history->copy.reset();  // It does not hold all of the dataset.
        }
        update.has_blocks = has_blocks(blocks) && !update.storage.is_compact;
        update.scalar = spec.scalar;
        if (update.has_blocks) {
            assign_blocks(update, blocks, std::move(queued));
        }
        forms_.convert_blocks(update, made, spec);
        if (update.scalar) {
            update.scalar->resize(
                update.type.size());  // A string may be shorter than its dataset's.
        }
        if (update.is_new && !update.is_covered && !update.is_chunked() &&
            !update.storage.fill.empty()) {
            fill_first(update);
        }
        return update;
    }

    /// Storage without chunks has no gaps that could read as the fill value. So rank 0 writes that
    /// everywhere, in a round before.
    void fill_first(Update& update) {
        const Shape& shape = update.storage.shape;
        const std::vector<std::byte>& fill = update.storage.fill;
        if (update.storage.is_compact) {
            update.scalar.emplace(reinterpret_cast<const char*>(fill.data()), fill.size());
        } else if (shape.elements() > 0) {
            const Shape zeros = Shape::filled(shape.size(), 0);
            layout::Decomposition whole{layout::Placement::placed, shape,
                                        layout::BoxList(shape.size()), shape.elements()};
            whole.blocks.push_back(0, zeros, shape);
            Update& first = round_.fillings.emplace_back(
                Update{update.name, update.type, update.storage, true});
            first.has_blocks = first.is_covered = true;
            first.added_bytes = std::exchange(update.added_bytes, 0);
            update.is_new = false;
            const QueuedBlock repeated{detail::own(update.type, fill),
                                       {fill.size(), 0, shape, zeros}};
            assign_blocks(first, std::make_shared<PlannedDecomposition>(std::move(whole)),
                          {repeated});
        }
    }

    /// Fits blocks into a dataset that has a shape. Returns them in their final places, or null.
    Blocks fit(Node& node, const Blocks& blocks) {
        if (!blocks || node.ignores(*blocks->get())) {
            return nullptr;
        }
        Blocks placed = blocks;
        if (node.grows_by(*blocks->get())) {
            const std::uint64_t rows = node.storage.shape[0];
            Blocks& shifted = shifted_[{blocks.get(), rows}];
            if (!shifted) {
                shifted = std::make_shared<PlannedDecomposition>(blocks->get()->after(rows));
            }
            placed = shifted;
            node.storage.shape = placed->get()->shape;
        }
        node.add(placed->get());
        return placed;
    }

    /// A restarted job that writes its iteration again would double the rows, where without the
    /// rule it is refused.
    void refuse_growth_by_rule(const std::string& name, const Node& node, const DatasetSpec& spec,
                               const Blocks& blocks) const {
        std::string ignored;
        if (!spec.options.resizable && !spec.resized && has_blocks(blocks) &&
            node.storage.shape.elements() > 0 && node.grows_by(*blocks->get()) &&
            config::settings_for(policy_.options, name, node.storage.shape.size(), spec.options,
                                 ignored)
                .resizable) {
            throw UsageError(
                "an earlier job has written it, and a rule makes it resizable. To add rows, say "
                "resizable in this call; to write it anew, use Access::create or append");
        }
    }

    Update change(const std::string& name, Node& node, const DatasetSpec& spec, Blocks& blocks) {
        node.check(spec, forms_.converts(node, name, spec));
        if (node.is_inherited && policy_.is_another_jobs) {
            refuse_growth_by_rule(name, node, spec, blocks);
        }
        node.is_inherited = false;
        const Shape before = node.storage.shape;
        if (spec.resized) {
            node.resize(*spec.resized);
        }
        blocks = fit(node, blocks);
        check_size(node.storage.shape, *node.type);

        if (chooses_other_chunks(node, before, blocks)) {
            round_.removals.push_back(name);
            return new_update(name, node, blocks);
        }
        Update update{name, *node.type, node.storage, false, spec.resized};
        const std::uint64_t bytes = bytes_on_disk(update, update.storage.shape);
        update.added_bytes = bytes - std::min(bytes, bytes_on_disk(update, before));
        return update;
    }

    Update create(const std::string& name, const DatasetSpec& spec, Blocks& blocks) {
        if (!spec.type || (spec.resized && !spec.declared)) {
            throw NotFoundError("cannot resize it: there is none");
        }
        Node& node = inventory_.add(name);
        node.is_declared = spec.declared.has_value();
        node.storage.shape = spec.declared ? *spec.declared : blocks->get()->shape;
        forms_.set(node, name, spec);
        check_fill(node.storage.fill);

        std::string warning;
        const config::DatasetSettings settings = config::settings_for(
            policy_.options, name, node.storage.shape.size(), spec.options, warning);
        if (!warning.empty()) {
            policy_.warn(warning);
        }
        node.storage.resizable = settings.resizable;
        if (spec.resized) {
            node.resize(*spec.resized);
        }
        if (spec.declared) {
            blocks = fit(node, blocks);
        } else {
            node.add(blocks->get());
        }
        check_size(node.storage.shape, *node.type);
        choose_storage(node, settings, blocks);
        if (settings.chunks.mode == Chunks::Mode::automatic && !has_blocks(blocks)) {
            node.open_settings = std::make_shared<const config::DatasetSettings>(settings);
        }
        return new_update(name, node, blocks);
    }

    static bool has_blocks(const Blocks& blocks) {
        return blocks && !blocks->get()->blocks.empty();
    }

    static Update new_update(const std::string& name, const Node& node, const Blocks& blocks) {
        Update update{name, *node.type, node.storage, true};
        update.has_automatic_chunks = node.has_automatic_chunks;
        update.is_covered = blocks && blocks->get()->covers_all() && !node.storage.resizable;
        update.added_bytes = bytes_on_disk(update, update.storage.shape);
        return update;
    }

    /// The chunks of a dataset that was declared without blocks were a guess. A `resize` or the
    /// first blocks tell more, and while it holds only zeros it can be made anew. That is not done
    /// for a large one without filters, since `mpio` has already written its zeros.
    bool chooses_other_chunks(Node& node, const Shape& before, const Blocks& blocks) {
        const auto settings = node.open_settings;
        if (has_blocks(blocks)) {
            node.open_settings.reset();
        }
        const bool was_small = before.elements() <= 1 * MiB / node.type->size();
        const bool is_cheap = was_small || (has_blocks(blocks) && !node.storage.pipeline.empty());
        if (!settings || node.storage.chunk.empty() || !is_cheap) {
            return false;
        }
        const Shape old_chunk = node.storage.chunk;
        choose_storage(node, *settings, blocks);
        return node.storage.chunk != old_chunk;
    }

    void choose_storage(Node& node, const config::DatasetSettings& settings, const Blocks& blocks) {
        Storage& storage = node.storage;
        storage.pipeline =
            codec::make_pipeline(settings.compression, settings.checksum, node.type->size());
        // Like a filter, a fill value for the gaps needs chunks that are written whole.
        const bool has_filled_gaps =
            !storage.fill.empty() && (storage.resizable || !blocks || !blocks->get()->covers_all());
        const layout::ChunkNeeds needs{
            node.type->size(), !storage.pipeline.empty() || has_filled_gaps, storage.resizable,
            policy_.for_parallel_hdf5, policy_.least_contiguous_bytes};
        node.has_automatic_chunks = settings.chunks.mode == Chunks::Mode::automatic;
        if (settings.chunks.mode == Chunks::Mode::fixed) {
            storage.chunk = fitted_chunk(settings.chunks.shape, storage, *node.type);
        } else if (settings.chunks.mode == Chunks::Mode::automatic && blocks) {
            storage.chunk = blocks->chunk_shape(needs);
        } else if (settings.chunks.mode == Chunks::Mode::automatic) {
            storage.chunk = layout::choose_chunks(
                {layout::Placement::placed, storage.shape, layout::BoxList(storage.shape.size())},
                needs);
        }
        storage.is_compact = storage.shape.empty() && settings.checksum &&
                             node.type->size() <= format::Compact::max_bytes;
        if (storage.chunk.empty()) {
            storage.pipeline.clear();  // It has no elements to filter.
        }
    }

    void assign_blocks(Update& update, const Blocks& blocks,
                       std::vector<QueuedBlock> queued) const {
        // Parallel HDF5 fills its chunks itself, and must be given only what is written.
        const bool is_whole =
            policy_.for_parallel_hdf5 ? update.is_filtered() : update.stores_whole_chunks();
        const layout::Cells cells{
            layout::cell_shape(update.storage.shape, update.storage.chunk, update.type.size()),
            update.type.size(), is_whole};
        update.route = blocks->route(cells, policy_.rank);
        update.decomposition = blocks->get();

        const std::vector<int>& ranks = blocks->get()->blocks.ranks();
        const auto mine = std::ranges::equal_range(ranks, policy_.rank);
        update.first_block = static_cast<std::size_t>(mine.begin() - ranks.begin());
        if (blocks->get()->origins && !mine.empty()) {
            queued = pieces_of(queued, *blocks->get(), update.first_block, mine.size());
        }
        update.sources.reserve(mine.size());
        for (std::size_t index = 0; index < mine.size(); ++index) {
            SourceBlock& source = update.sources.emplace_back(
                std::move(queued[index].payload), std::move(queued[index].memory),
                blocks->get()->blocks.box(update.first_block + index));
            if (update.type.kind() == Type::Kind::string &&
                source.type().size() < update.type.size()) {
                source = source.widened(update.type);
            }
        }
    }

    const ScheduleOptions& policy_;
    Inventory& inventory_;
    Queue& queue_;
    Forms forms_;
    Round round_;
    /// Datasets that grow by the same blocks, from the same number of rows, share the result.
    std::map<std::pair<const PlannedDecomposition*, std::uint64_t>, Blocks> shifted_;
};

}  // namespace

Round schedule(const MergedRequests& plan, const ScheduleOptions& policy, Inventory& inventory,
               Queue& queue) {
    return Scheduler(policy, inventory, queue).run(plan);
}

}  // namespace cistern::plan

#include "write/engine/direct/format_builder.hpp"

#include "base/codec/pipeline.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/sys/hazards.hpp"
#include "format/header.hpp"
#include "write/engine/additions.hpp"
#include "write/engine/direct/cut.hpp"
#include "write/plan/merge.hpp"

namespace cistern::engine::direct {
namespace {

format::Compact compact_layout(const Update& update) {
    format::Compact layout{std::vector<std::byte>(update.type.size())};
    if (update.scalar) {
        std::ranges::copy(std::as_bytes(std::span(*update.scalar)), layout.bytes.begin());
    }
    return layout;
}

}  // namespace

FormatBuilder::FormatBuilder(const Setup& setup, transport::SharedFile& shared,
                             AddressPlanner& planner)
    : file_(*setup.file),
      counters_(setup.counters),
      id_(setup.id),
      ranks_(setup.comm.size()),
      is_on_one_node_(setup.nodes.nodes() == 1),
      seals_(setup.seals),
      writes_unsealed_superblock_(!setup.seals || setup.is_whole_before_seal),
      shared_(shared),
      space_(shared.space()),
      planner_(planner),
      amend_(setup.amend),
      group_("data/" + std::to_string(setup.id)),
      settled_end_(space_.end()) {
    model_.require_group(group_);
}

std::string FormatBuilder::path_of(const std::string& name) const {
    std::string path;
    path.reserve(group_.size() + 1 + name.size());
    path.append(group_).append(name.empty() ? 0 : 1, '/').append(name);
    return path;
}

Shape FormatBuilder::origin_of(std::size_t update, std::uint64_t cell) const {
    const Storage& storage = round_->updates[update].storage;
    return layout::ChunkGrid(storage.shape, storage.chunk).box(cell).offset;
}

std::vector<std::uint64_t> FormatBuilder::begin_round(const Round& round) {
    round_ = &round;
    additions_ = round.additions;
    round_indices_.assign(round.updates.size(), nullptr);
    for (const std::string& name : round.removals) {
        remove(name);
    }
    model_.reserve(round.updates.size());
    std::vector<std::uint64_t> addresses(round.updates.size());
    for (std::size_t update = 0; update < round.updates.size(); ++update) {
        try {
            const format::Dataset& dataset =
                round.updates[update].is_new ? create(update) : change(update);
            if (const auto* contiguous = std::get_if<format::Contiguous>(&dataset.layout)) {
                addresses[update] = contiguous->address;
            }
        } catch (const Error&) {
            plan::rethrow_about(round.updates[update].name, Error::no_rank);
        }
    }
    return addresses;
}

void FormatBuilder::remove(const std::string& name) {
    const format::Object* const object = model_.find(path_of(name));
    if (object == nullptr) {
        return;  // A subfile holds only some of the iteration's datasets.
    }
    give_back(*object);
    model_.remove(path_of(name));
    indices_.erase(name);
    indices_.erase(indices_.lower_bound(name + '/'), indices_.lower_bound(name + char{'/' + 1}));
}

format::Dataset& FormatBuilder::create(std::size_t index) {
    const Update& update = round_->updates[index];
    DatasetAddresses& planned = planner_.of(index);
    format::Dataset dataset{update.type, update.storage};
    dataset.may_have_gaps = !update.is_covered;
    if (update.is_chunked()) {
        dataset.layout = format::Chunked();
        if (planned.table) {
            counters_.bytes_stored +=
                planned.table->all.size() * update.bytes_of(update.storage.chunk);
        }
        round_indices_[index] =
            &indices_.try_emplace(update.name, update.storage, std::move(planned)).first->second;
    } else if (update.storage.is_compact) {
        dataset.layout = compact_layout(update);
    } else if (update.added_bytes > 0) {
        dataset.layout = format::Contiguous{
            planner_.covers(update) ? planned.contiguous : take_any(0, update.added_bytes)};
    }
    format::check(dataset);
    is_compressed_ = is_compressed_ || codec::compresses(update.storage.pipeline);
    return *model_.add(path_of(update.name), std::move(dataset)).dataset();
}

format::Dataset& FormatBuilder::change(std::size_t index) {
    const Update& update = round_->updates[index];
    format::Dataset& dataset = *model_.find(path_of(update.name))->dataset();
    if (update.is_chunked()) {
        round_indices_[index] = &indices_.at(update.name);
        if (update.resized) {
            cut(update, dataset.storage.shape, round_indices_[index]->tree());
        }
    }
    if (update.storage.is_compact && update.scalar) {
        dataset.layout = compact_layout(update);
    }
    dataset.storage.shape = update.storage.shape;
    return dataset;
}

/// What is cut off must read as zeros if the dataset grows again. So chunks past the new edge are
/// dropped, and those across it are cleared there. A cleared one moves to node 0's space.
void FormatBuilder::cut(const Update& update, const Shape& before, ChunkIndex::Tree& chunks) {
    Cutter cutter(update, before, file_.path());
    for (auto entry = chunks.begin(); entry != chunks.end();) {
        auto& [origin, chunk] = *entry;
        const Cutter::Effect effect = cutter.effect_on(origin);
        if (effect == Cutter::Effect::none) {
            const std::optional<Shape> next = cutter.next_edge(origin);
            entry = next ? chunks.lower_bound(*next) : chunks.end();
            continue;
        }
        give_back(chunk);
        counters_.bytes_stored -= chunk.size;
        if (effect == Cutter::Effect::cleared) {
            const codec::Encoded cleared = cutter.clear(origin, chunk);
            chunk = {take_any(0, cleared.bytes.size()), cleared.bytes.size(), cleared.skipped};
            sys::check_size_limit(file_.path(), chunk.address + chunk.size);
            shared_.output().write(chunk.address, cleared.bytes);
            shared_.output().flush();
            counters_.bytes_stored += chunk.size;
        }
        entry = effect == Cutter::Effect::dropped ? chunks.erase(entry) : std::next(entry);
    }
}

std::optional<codec::ChunkLocation> FormatBuilder::locate(std::size_t update, std::uint64_t cell) {
    const ChunkIndex::Tree& chunks = round_indices_[update]->tree();
    const auto found = chunks.find(origin_of(update, cell));
    return found != chunks.end() ? std::optional(found->second) : std::nullopt;
}

std::uint64_t FormatBuilder::take_any(std::size_t node, std::uint64_t bytes) {
    const auto address = free_.empty() ? std::nullopt : free_[space_.lender_to(node)].take(bytes);
    return address ? *address : space_.take(node, bytes);
}

void FormatBuilder::give_back(const codec::ChunkLocation& chunk) {
    free_[space_.lender_to(space_.owner_of(chunk.address).node)].give(chunk.address, chunk.size);
}

void FormatBuilder::give_back(const format::Object& object) {
    for (const format::Object* const child : object.children()) {
        give_back(*child);
    }
    const format::Dataset* const dataset = object.dataset();
    if (dataset == nullptr) {
        return;
    }
    const auto index = indices_.find(std::string(object.path().substr(group_.size() + 1)));
    const auto* const contiguous = std::get_if<format::Contiguous>(&dataset->layout);
    if (index != indices_.end()) {
        for (const auto& [origin, chunk] : index->second.tree()) {
            give_back(chunk);
        }
    } else if (space_.is_common() && contiguous != nullptr &&
               contiguous->address != format::no_address) {
        give_back({contiguous->address, dataset->storage.shape.elements() * dataset->type.size()});
    }
}

Grant FormatBuilder::reserve(const Claim& claim, std::size_t node) {
    const Update& update = round_->updates[claim.dataset];
    ChunkIndex& index = *round_indices_[claim.dataset];
    node = planner_.storing_node(node);
    if (update.is_new && update.stores_whole_chunks()) {  // No other rank claims this chunk.
        const std::uint64_t address = take_any(node, claim.bytes);
        index.append({claim.cell, address, static_cast<std::uint32_t>(claim.bytes), claim.skipped});
        return {address, claim.bytes};
    }
    codec::ChunkLocation& chunk = index.tree()[origin_of(claim.dataset, claim.cell)];
    const std::uint64_t added_bytes = claim.bytes - chunk.size;
    if (added_bytes != 0) {
        give_back(chunk);
        chunk.address = update.stores_whole_chunks() || update.is_covered
                            ? take_any(node, claim.bytes)
                            : space_.take(node, claim.bytes);
    }
    chunk.size = claim.bytes;
    chunk.skipped = claim.skipped;
    return {chunk.address, added_bytes};
}

Growth FormatBuilder::ready_space() {
    const transport::ByteSpan added{std::exchange(settled_end_, space_.end()), space_.end()};
    // On a shared file system, allocating would touch the stripes of other nodes.
    if (is_on_one_node_) {
        return Growth::allocate(file_, added);
    }
    return {added, false};
}

void FormatBuilder::finish_metadata(Attributes attributes) {
    for (auto& [owner, changes] : attributes) {
        const std::string path = owner ? path_of(*owner) : "";
        format::Object* object = model_.find(path);
        object = object != nullptr ? object : &model_.require_group(path);
        for (const auto& [name, must_exist] : changes.removals()) {
            if (must_exist) {
                plan::throw_missing(owner, name);
            }
        }
        object->attributes = std::move(changes).take_values();
    }
    for (auto& [name, index] : indices_) {
        format::Dataset& dataset = *model_.find(path_of(name))->dataset();
        dataset.layout = index.list(dataset.storage.shape);
    }
    if (additions_) {
        apply_additions(model_, group_, *additions_);
    }
    format::add_header(model_, id_, ranks_, is_compressed_);
    if (amend_) {
        amend_(model_);
    }
}

/// Where stripes are dealt, other nodes have to write some of it.
void FormatBuilder::write_early() {
    if (!space_.is_dealt() || shared_.is_relaying()) {
        write_metadata();
    }
}

/// Nobody sees a new file yet, so the order does not matter. But a superblock from before the seal
/// could reach the disk, and after a power cut the torn file would pass for an unsealed one.
void FormatBuilder::write_metadata() {
    const auto write = [&](std::uint64_t address, std::span<const std::byte> bytes) {
        if (shared_.is_relaying()) {
            shared_.output().write(address, bytes);
            shared_.output().flush();
        } else {
            file_.write(address, bytes);
        }
    };
    const format::Encoded encoded = format::encode(
        model_, space_.open_end(), [&](std::uint64_t address, std::span<const std::byte> bytes) {
            sys::check_size_limit(file_.path(), address + bytes.size());
            write(address, bytes);
            if (seals_) {
                shared_.local().recorder().add_apart(address, bytes);
            }
        });
    if (writes_unsealed_superblock_) {
        write(0, encoded.superblock);
    }
    space_.take_open_end(encoded.end);
    superblock_ = encoded.superblock;
}

void FormatBuilder::end_file(h5::Ending ending, std::vector<FileRange> own_ranges) {
    if (!superblock_) {
        write_metadata();
    }
    if (!seals_) {
        return;
    }
    h5::Image image;
    image.rebase(file_.duplicate());
    image.write(0, *superblock_);
    image.resize(space_.open_end());
    image.change().surroundings() = {.zeros = std::move(own_ranges)};
    h5::end_image(image, std::move(ending));
    if (!shared_.is_relaying()) {
        image.save(file_);
        if (writes_unsealed_superblock_) {
            sys::write_back_first_page(file_);
        }
        return;
    }
    file_.resize(image.size());  // As `save` does.
    image.for_each_change([&](std::uint64_t address, std::span<const std::byte> bytes) {
        shared_.output().write(address, bytes);
    });
    shared_.output().flush();
}

}  // namespace cistern::engine::direct

#include "write/engine/subfiles/splitter.hpp"

#include "base/message.hpp"
#include "format/header.hpp"
#include "read/series/subfiles.hpp"

#include <algorithm>

namespace cistern::engine::subfiles {
namespace {

std::string part_name(const std::string& dataset, std::size_t number) {
    return dataset + '/' + std::to_string(number);
}

Box at_origin(const Shape& shape) { return {Shape::filled(shape.size(), 0), shape}; }

/// Leaves an update that only creates or resizes its dataset. A new one gets chunks, since those
/// take no space while none is written.
void leave_without_blocks(Update& update) {
    update.has_blocks = false;
    update.route = nullptr;
    update.decomposition = nullptr;
    update.sources.clear();
    if (update.is_new && !update.is_chunked()) {
        update.storage.chunk = Shape::filled(update.storage.shape.size(), 1);
    }
}

}  // namespace

Round Splitter::split(Round& round) {
    groups_.trim();
    for (const std::string& name : round.removals) {
        datasets_.erase(name);
        datasets_.erase(datasets_.lower_bound(name + '/'),
                        datasets_.lower_bound(name + char{'/' + 1}));
    }
    Round own;
    own.removals = round.removals;
    for (Update& update : round.updates) {
        Dataset& dataset =
            datasets_
                .try_emplace(datasets_.end(), update.name, Dataset{update.has_automatic_chunks})
                ->second;
        if (dataset.home == Home::undecided) {
            dataset.home = home_for(update);
        }
        if (dataset.home != Home::subfiles) {
            continue;
        }
        if (update.resized) {
            clip(dataset.sources, *update.resized);
        }
        if (update.has_blocks) {
            take_blocks(update, dataset, own.updates);
        }
        leave_without_blocks(update);
    }
    return own;
}

Splitter::Home Splitter::home_for(const Update& update) {
    if (update.storage.shape.empty()) {
        return Home::own_file;
    }
    if (!update.has_blocks) {
        // Without chunks, it would take all of its space in the iteration's file at once.
        return !update.is_chunked() &&
                       update.bytes_of(update.storage.shape) > rules_.least_part_bytes
                   ? Home::subfiles
                   : Home::undecided;
    }
    const std::uint64_t bytes = update.decomposition->elements * update.type.size();
    // Such a block may be the fill value, which later blocks overwrite. Parts must not overlap.
    const bool may_be_filling = !update.is_chunked() && !update.storage.fill.empty() &&
                                update.decomposition->blocks.size() == 1;
    if (may_be_filling || bytes < rules_.least_part_bytes) {
        return Home::own_file;
    }
    return bytes / groups_.partition(update).count < rules_.least_part_bytes ? Home::own_file
                                                                             : Home::subfiles;
}

void Splitter::take_blocks(Update& update, Dataset& dataset, std::vector<Update>& to) {
    Partition& partition = groups_.partition(update);
    for (Part& part : partition.own) {
        to.push_back(update_for(part, update, dataset));
    }
    for (std::size_t part = 0; part < partition.all.size(); ++part) {
        const auto group = static_cast<std::size_t>(partition.all.ranks()[part]);
        dataset.sources.push_back({group, dataset.parts + part, partition.all.box(part)});
        used_groups_.insert(group);
    }
    dataset.parts += partition.count;
}

Shape Splitter::chunk_for(Part& part, const Update& whole, const Dataset& dataset) const {
    if (dataset.has_automatic_chunks) {
        return part.blocks.chunk_shape({.element_bytes = whole.type.size(),
                                        .filtered = whole.is_filtered(),
                                        .least_contiguous_bytes = rules_.least_contiguous_bytes});
    }
    Shape chunk = whole.storage.chunk;
    for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
        chunk[axis] = std::min(chunk[axis], part.blocks.get()->shape[axis]);
    }
    return chunk;
}

Update Splitter::update_for(Part& part, Update& whole, const Dataset& dataset) {
    const std::shared_ptr<const layout::Decomposition>& within = part.blocks.get();
    const Storage storage{within->shape, chunk_for(part, whole, dataset), whole.storage.pipeline};
    Update update{part_name(whole.name, dataset.parts + part.number), whole.type, storage, true};
    update.has_blocks = true;
    update.is_covered = true;
    update.added_bytes = update.bytes_of(storage.shape);
    update.decomposition = within;

    const int member = groups_.comm().rank();
    const layout::Cells cells{layout::cell_shape(storage.shape, storage.chunk, update.type.size()),
                              update.type.size(), update.stores_whole_chunks()};
    update.route = part.blocks.route(cells, member);
    const std::vector<int>& members = within->blocks.ranks();
    update.first_block =
        static_cast<std::size_t>(std::ranges::lower_bound(members, member) - members.begin());
    for (std::size_t next = update.first_block; const std::size_t block : part.own_blocks) {
        SourceBlock& source =
            update.sources.emplace_back(std::move(whole.sources[block - whole.first_block]));
        source.move_to(within->blocks.offset(next++));
        // The planner has counted the bytes that are not in chunks, and engines count the others.
        const std::uint64_t bytes = update.bytes_of(source.box().shape);
        counters_.bytes_stored += update.is_chunked() ? 0 : bytes;
        counters_.bytes_stored -= whole.is_chunked() ? 0 : bytes;
    }
    return update;
}

void Splitter::clip(std::vector<Source>& sources, const Shape& shape) {
    const Box kept = at_origin(shape);
    std::erase_if(sources,
                  [&](const Source& source) { return !layout::intersect(source.target, kept); });
    for (Source& source : sources) {
        source.target = layout::intersect(source.target, kept).value_or(Box());
    }
}

void Splitter::describe(format::Model& model, std::uint64_t id,
                        const std::filesystem::path& stem) const {
    std::map<std::size_t, std::string> files;
    std::vector<std::string> names;
    for (const std::size_t group : used_groups_) {
        files[group] = names.emplace_back(series::subfile_name(stem, group).filename());
    }
    if (!names.empty()) {
        model.require_group("header").attributes.set({format::subfiles_attribute, to_value(names)});
    }
    for (const auto& [name, dataset] : datasets_) {
        if (dataset.home != Home::subfiles) {
            continue;
        }
        const std::string path = concat("data/", id, '/', name);
        format::Virtual layout;
        for (const auto& [group, number, target] : dataset.sources) {
            layout.mappings.push_back(
                {files.at(group), '/' + part_name(path, number), at_origin(target.shape), target});
        }
        format::Dataset& stored = *model.find(path)->dataset();
        stored.storage.chunk = {};
        stored.storage.pipeline.clear();
        stored.layout = std::move(layout);
    }
}

}  // namespace cistern::engine::subfiles

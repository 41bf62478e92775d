#include "classic/entries.hpp"

#include "base/message.hpp"
#include "classic/storing.hpp"
#include "hdf5/file.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/reference.hpp"

#include <splash/basetypes/generateCollectionType.hpp>

#include <algorithm>

namespace cistern::classic {
namespace {

std::unique_ptr<CollectionType> type_of_dataset(hid_t file, const std::string& path) {
    const h5::Dataset dataset(h5::check(H5Dopen2(file, path.c_str(), H5P_DEFAULT), "open", path));
    const h5::Datatype type(h5::check(H5Dget_type(dataset), "read the type of", path));
    return std::unique_ptr<CollectionType>(splash::generateCollectionType(type));
}

/// Narrows a region to a hyperslab of its elements.
void narrow(h5::Region& region, const Hyperslab& hyperslab) {
    const auto axes = static_cast<std::uint32_t>(region.shape.size());
    const Shape count = to_shape(hyperslab.count, axes);
    const Shape offset = to_shape(hyperslab.offset, axes);
    const Shape stride = to_shape(hyperslab.stride, axes);
    // A hyperslab fits a dataset as a selection fits its buffer.
    static_cast<void>(layout::resolve(joined(count).within(region.shape, offset, stride),
                                      {region.shape.elements(), 1, 0}));
    for (std::size_t axis = 0; axis < axes; ++axis) {
        region.start[axis] += offset[axis] * region.stride[axis];
        region.stride[axis] *= stride[axis];
    }
    region.shape = count;
}

h5::Unnamed refer_to(h5::Region region, const std::optional<Hyperslab>& hyperslab) {
    if (hyperslab) {
        narrow(region, *hyperslab);
    }
    return hyperslab || region.is_part ? h5::make_region_reference(region)
                                       : h5::make_object_reference(region);
}

}  // namespace

void list_datasets(CollectorState& state, std::int32_t id, splash::DataCollector::DCEntry* entries,
                   std::size_t* count) {
    const std::string group = state.begin({Need::open, "list iteration " + std::to_string(id)},
                                          [&] { return iteration_path(id); });
    const hid_t file = state.file(id, Missing::fail);
    std::vector<std::string> names;
    std::vector<std::unique_ptr<CollectionType>> types;
    state.together([&] {
        names = h5::datasets_below(file, group);
        for (std::size_t index = 0; entries != nullptr && index < names.size(); ++index) {
            types.push_back(type_of_dataset(file, group + '/' + names[index]));
        }
    });
    for (std::size_t index = 0; index < types.size(); ++index) {
        entries[index] = {std::move(names[index]), types[index].release()};
    }
    if (count != nullptr) {
        *count = names.size();
    }
}

void copy_ids(const std::vector<std::int32_t>& list, std::int32_t* ids, std::size_t* count) {
    if (ids != nullptr) {
        std::ranges::copy(list, ids);
    }
    if (count != nullptr) {
        *count = list.size();
    }
}

void remove_iteration(CollectorState& state, std::int32_t id) {
    const std::string path =
        state.begin({Need::write, "remove iteration " + std::to_string(id), Verbosity::files},
                    [&] { return iteration_path(id); });
    const hid_t file = state.file_to_change(id, Missing::fail, path, Change::unlink);
    state.together([&] {
        state.close_kept_dataset();
        h5::unlink_object(file, path);
        state.note_removal(file);
    });
}

void remove_object(CollectorState& state, const Name& name) {
    const std::string path = state.begin({Need::write, "remove " + show(name), Verbosity::files},
                                         [&] { return object_path(name); });
    const hid_t file = state.file_to_change(name.id, Missing::fail, path, Change::unlink);
    state.together([&] {
        state.close_kept_dataset();
        h5::unlink_object(file, path);
    });
}

void create_reference(CollectorState& state, const Name& source, const Name& destination,
                      const std::optional<Hyperslab>& hyperslab) {
    std::string from;
    std::string to;
    state.begin({Need::write, "refer to " + show(source) + " as " + show(destination)}, [&] {
        if (state.is_parallel() && source.id != destination.id) {
            throw UsageError("a parallel collector refers only within one iteration");
        }
        from = object_path(source);
        to = object_path(destination);
    });
    const hid_t file = state.file_to_change(destination.id, Missing::fail, to, Change::amend);
    state.reserve_space();
    h5::Region region = state.together([&] {
        if (h5::has_link(file, to)) {
            throw UsageError(quote(to) + " exists already");
        }
        return h5::open_region(file, from);
    });
    h5::Unnamed reference = state.together([&] { return refer_to(std::move(region), hyperslab); });
    state.together([&] { link_dataset(state, file, std::move(reference), destination); });
}

}  // namespace cistern::classic

#include "classic/appending.hpp"

#include "base/message.hpp"
#include "classic/placement.hpp"
#include "classic/storing.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/native.hpp"
#include "hdf5/space.hpp"
#include "hdf5/walk.hpp"

namespace cistern::classic {
namespace {

h5::Dataset open_dataset(hid_t file, const std::string& path) {
    h5::expect_link(file, path, "dataset");
    return h5::Dataset(
        h5::check(H5Dopen2(file, path.c_str(), H5P_DEFAULT), "open the dataset", path));
}

layout::View memory_of(const AppendedRows& rows) {
    if (rows.stride == 0) {
        throw UsageError("expected a stride of at least 1, received 0");
    }
    // If this wraps around, the selection leaves the buffer, which `resolve` reports.
    const Dimensions buffer(rows.offset + (rows.count - 1) * rows.stride + 1, 1, 1);
    const Selection select(buffer, {rows.count, 1, 1}, {rows.offset, 0, 0}, {rows.stride, 1, 1});
    return resolve(joined({rows.count}), {rows.type, 1, select, rows.buffer}).memory;
}

/// Writes the last rows of a dataset.
void store_rows(hid_t dataset, const Storage& storage, const AppendedRows& rows) {
    if (rows.buffer != nullptr && rows.count > 0) {
        const Box last{{storage.shape[0] - rows.count}, {rows.count}};
        store_block(dataset, storage, rows.type.getDataType(), last, rows.buffer, memory_of(rows));
    }
}

h5::Unnamed create_with_rows(CollectorState& state, hid_t file, hid_t type,
                             const AppendedRows& rows) {
    const Storage storage{{rows.count}, growing_chunk(rows.count, h5::size_of(type)), {}, true};
    h5::Unnamed dataset = create_dataset(state, file, type, storage, h5::Fill::by_hdf5);
    store_rows(dataset, storage, rows);
    return dataset;
}

void copy_attributes(hid_t from, hid_t to) {
    for (const std::string& name : h5::attribute_names(from)) {
        store_attribute(to, ".", name, AttributeCopy(open_attribute(from, ".", name)).value());
    }
}

/// If the rows cannot be stored, the dataset keeps its size.
void grow(hid_t dataset, Storage storage, const AppendedRows& rows) {
    if (storage.shape.size() != 1 || !storage.resizable) {
        throw MismatchError(
            concat("expected a dataset of one dimension that append has made, found ",
                   storage.resizable ? "the shape " : "the fixed shape ", storage.shape));
    }
    const hsize_t before = storage.shape[0];
    const hsize_t after = storage.shape[0] += rows.count;
    h5::check(H5Dset_extent(dataset, &after), "grow the dataset");
    try {
        store_rows(dataset, storage, rows);
    } catch (const Error&) {
        H5Dset_extent(dataset, &before);
        throw;
    }
}

/// Only all ranks together change metadata. So one may write only where the space exists, outside
/// the dataset's header, and stays where it is.
void expect_allocated(hid_t dataset, const Storage& storage) {
    const bool is_allocated =
        storage.chunk.empty()
            ? storage.shape.elements() == 0 || H5Dget_offset(dataset) != HADDR_UNDEF
            : h5::allocation_of(dataset).is_early && storage.pipeline.empty();
    if (!is_allocated || h5::has_pointers(h5::stored_type(dataset))) {
        throw MismatchError("expected a dataset that a parallel collector has reserved or written");
    }
}

}  // namespace

void append_rows(CollectorState& state, const Name& name, const AppendedRows& rows) {
    const std::string path = state.begin(
        {Need::write, "append " + std::to_string(rows.count) + " to " + show(name)}, [&] {
            static_cast<void>(memory_of(rows));
            return object_path(name);
        });
    const hid_t file = state.file_to_change(name.id, Missing::create, path, Change::grow);
    state.reserve_space(state.compresses() ? 0 : rows.count * element_bytes(rows.type));
    state.together([&] {
        if (!h5::has_link(file, path)) {
            link_dataset(state, file, create_with_rows(state, file, rows.type.getDataType(), rows),
                         name);
            return;
        }
        h5::Dataset dataset = open_dataset(file, path);
        const Storage storage = h5::storage_of(dataset);
        if (storage.resizable || storage.shape != Shape{0}) {
            grow(dataset, storage, rows);
            dataset.close();
            state.note_iteration(file, name.id);
        } else if (rows.count > 0) {
            // An empty dataset has a null dataspace, which cannot grow, so a new one takes over.
            h5::Unnamed grown = create_with_rows(state, file, h5::stored_type(dataset), rows);
            copy_attributes(dataset, grown);
            link_dataset(state, file, std::move(grown), name);
        }
    });
}

void append_block(ParallelState& state, const Name& name, const Dimensions& size,
                  std::uint32_t ndims, const Dimensions& offset, const void* buffer) {
    const std::string text =
        "append " + size.toString() + " at " + offset.toString() + " to " + show(name);
    state.alone({Need::write, text}, [&] {
        const std::string path = object_path(name);
        // Only the first `ndims` numbers count, whatever the dataset's own number of dimensions.
        const Dimensions start = to_dimensions(to_shape(offset, ndims), 0);
        const Dimensions extents = to_dimensions(to_shape(size, ndims));
        const h5::Dataset dataset = open_dataset(state.open_file(name.id, path), path);
        const Storage storage = h5::storage_of(dataset);
        const Dimensions whole = to_dimensions(storage.shape);
        const Shape block = to_shape(is_empty(size) ? origin : extents);
        if (!layout::fits({to_shape(start), block}, to_shape(whole))) {
            throw UsageError("the block leaves the dataset, whose size is " + whole.toString());
        }
        expect_allocated(dataset, storage);
        if (buffer != nullptr && !is_empty(size)) {
            const auto axes = static_cast<std::uint32_t>(storage.shape.size());
            const Box box{to_shape(start, axes), to_shape(extents, axes)};
            const h5::Datatype type = h5::in_native_order(h5::stored_type(dataset));
            store_block(dataset, storage, type, box, buffer,
                        layout::View::dense(box.shape, h5::size_of(type)));
        }
    });
}

}  // namespace cistern::classic

#include "classic/storing.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/scratch.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/native.hpp"
#include "hdf5/space.hpp"
#include "write/layout/chunking.hpp"

namespace cistern::classic {

h5::Unnamed create_dataset(CollectorState& state, hid_t file, hid_t type, Storage storage,
                           h5::Fill fill) {
    constexpr std::string_view action = "create the dataset";
    if (storage.shape.elements() == 0) {
        const h5::Space null(h5::check(H5Screate(H5S_NULL), action));
        return h5::keep_unnamed(
            h5::check(H5Dcreate_anon(file, type, null, H5P_DEFAULT, H5P_DEFAULT), action));
    }
    if (state.compresses()) {
        storage.pipeline = {{codec::id::shuffle, true, {}}, {codec::id::gzip, true, {1}}};
    }
    // HDF5 insists on filling a dataset whose elements hold pointers.
    const hid_t creation =
        state.creation_properties(storage, h5::has_pointers(type) ? h5::Fill::by_hdf5 : fill);
    const h5::Space space = h5::make_space(storage.shape, storage.resizable);
    return h5::keep_unnamed(
        h5::check(H5Dcreate_anon(file, type, space, creation, H5P_DEFAULT), action));
}

void link_dataset(CollectorState& state, hid_t file, h5::Unnamed finished, const Name& name) {
    std::string path = object_path(name);
    h5::link_object(finished, file, path);
    auto dataset = h5::now_named<h5::Dataset>(std::move(finished));
    state.note_iteration(file, name.id);
    if (state.is_parallel()) {
        state.keep_open(name.id, std::move(path), std::move(dataset));
    } else {
        dataset.close();  // The last chunks leave the cache only now, which may fail.
    }
}

void store_block(hid_t dataset, const Storage& storage, hid_t type, const Box& box,
                 const void* buffer, const layout::View& memory) {
    const auto* const bytes = static_cast<const std::byte*>(buffer);
    const h5::Space in_file = h5::make_space(storage.shape);
    Scratch packed;
    // Chunk by chunk, and packed: HDF5 would write each row of a strided block by itself.
    const bool is_small = box.shape.elements() * memory.element_bytes <= 64 * KiB;
    const layout::ChunkGrid grid(
        storage.shape,
        is_small ? storage.shape
                 : layout::cell_shape(storage.shape, storage.chunk, memory.element_bytes));
    for (const std::uint64_t index : grid.touching(box)) {
        const Box part = layout::intersect(box, grid.box(index)).value();
        const layout::View view = memory.part(part, box.offset);
        const std::byte* first = bytes + view.start_bytes;
        if (!view.is_dense()) {
            const auto room = packed.get(part.shape.elements() * view.element_bytes);
            layout::copy(bytes, view, room.data(),
                         layout::View::dense(part.shape, view.element_bytes));
            first = room.data();
        }
        h5::select(in_file, part);
        h5::check(H5Dwrite(dataset, type, h5::make_space(part.shape), in_file, H5P_DEFAULT, first),
                  "write the dataset");
    }
}

}  // namespace cistern::classic

#include "classic/storing.hpp"

#include "engine/mpio/transfer.hpp"
#include "h5/links.hpp"
#include "h5/native.hpp"
#include "h5/space.hpp"
#include "layout/chunk_grid.hpp"
#include "layout/chunking.hpp"

namespace cistern::classic {

h5::Dataset create_dataset(const Session& session, hid_t file, hid_t type, h5::Storage storage,
                           h5::Fill fill) {
    constexpr std::string_view action = "create the dataset";
    if (storage.shape.elements() == 0) {
        const h5::Space null(h5::check(H5Screate(H5S_NULL), action));
        return h5::Dataset(
            h5::check(H5Dcreate_anon(file, type, null, H5P_DEFAULT, H5P_DEFAULT), action));
    }
    if (session.compresses()) {
        storage.pipeline = {{codec::id::shuffle, true, {}}, {codec::id::gzip, true, {1}}};
    }
    // HDF5 insists on filling a dataset whose elements hold pointers.
    const h5::Properties creation =
        h5::creation_properties(storage, h5::has_pointers(type) ? h5::Fill::by_hdf5 : fill);
    const h5::Space space = h5::make_space(storage.shape, storage.resizable);
    return h5::Dataset(h5::check(H5Dcreate_anon(file, type, space, creation, H5P_DEFAULT), action));
}

void publish(Session& session, hid_t file, h5::Dataset dataset, const Name& name) {
    h5::link_object(dataset, file, object_path(name));
    session.note_iteration(file, name.id);
    dataset.close();  // The last chunks may leave the cache only now.
}

void store_block(hid_t dataset, const h5::Storage& storage, hid_t type, const Box& box,
                 const void* buffer, const layout::View& memory) {
    const auto* const bytes = static_cast<const std::byte*>(buffer);
    engine::mpio::Transfer transfer;
    engine::Scratch packed;
    // Chunk by chunk, and packed: HDF5 would write each row of a strided block by itself.
    const layout::ChunkGrid grid(
        storage.shape, layout::cell_shape(storage.shape, storage.chunk, memory.element_bytes));
    for (const std::uint64_t index : grid.touching(box)) {
        const Box part = layout::intersect(box, grid.box(index)).value();
        const layout::View view = memory.part(part, box.offset);
        const std::byte* first = bytes + view.start_bytes;
        if (!view.is_dense()) {
            const auto room = packed.take(part.shape.elements() * view.element_bytes);
            layout::copy(bytes, view, room.data(),
                         layout::View::dense(part.shape, view.element_bytes));
            first = room.data();
        }
        transfer.write({dataset, type, {}}, part, first);
    }
}

}  // namespace cistern::classic

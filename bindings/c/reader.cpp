#include "handles.hpp"

using namespace cistern;
using namespace cistern::c;

namespace {

const DatasetInfo& info_of(const cistern_reader* reader, const char* name) {
    auto& known = required(reader, "reader").known_datasets;
    const auto found = known.find(text(name, "name"));
    return found != known.end() ? found->second
                                : known.emplace(name, reader->reader.info(name)).first->second;
}

}  // namespace

int cistern_open_file(const char* path, cistern_reader** reader) {
    return cistern_open_file_with(path, 0, 0, reader);
}

int cistern_open_file_with(const char* path, int threads, int unchecked, cistern_reader** reader) {
    return create(reader, "reader", [&] {
        return Reader::open_file(text(path, "path"), not_negative(threads, "threads"),
                                 unchecked != 0 ? Checking::off : Checking::on);
    });
}

int cistern_reader_free(cistern_reader* reader) { return release(reader, "reader"); }

int cistern_datasets(const cistern_reader* reader, char*** names, size_t* count) {
    return create_list(names, count, [&] { return reader_from(reader).datasets(); });
}

int cistern_groups(const cistern_reader* reader, char*** names, size_t* count) {
    return create_list(names, count, [&] { return reader_from(reader).groups(); });
}

int cistern_contains(const cistern_reader* reader, const char* name, int* found) {
    return guarded([&] {
        required(found, "found") = reader_from(reader).contains(text(name, "name")) ? 1 : 0;
    });
}

int cistern_dataset_shape(const cistern_reader* reader, const char* name, int* axes,
                          int64_t* shape) {
    return guarded([&] { give_shape(info_of(reader, name).shape, axes, shape); });
}

int cistern_dataset_type(const cistern_reader* reader, const char* name,
                         const cistern_type** type) {
    return create_type(type, [&] { return info_of(reader, name).type; });
}

int cistern_dataset_storage(const cistern_reader* reader, const char* name, int* chunk_axes,
                            int64_t* chunks, int64_t* stored_bytes) {
    return guarded([&] {
        const DatasetInfo& info = info_of(reader, name);
        give_shape(info.chunks, chunk_axes, chunks);
        required(stored_bytes, "stored_bytes") = to_signed(info.stored_bytes);
    });
}

int cistern_dataset_dimensions(const cistern_reader* reader, const char* name, char*** names,
                               size_t* count) {
    return create_list(names, count, [&] { return info_of(reader, name).dimensions; });
}

int cistern_dataset_blocks(const cistern_reader* reader, const char* name, int64_t** boxes,
                           size_t* count) {
    return create_list(boxes, count,
                       [&] { return reader_from(reader).blocks(text(name, "name")); });
}

int cistern_share(const cistern_reader* reader, const char* name, int grid_axes,
                  const int64_t* grid, int64_t* offset, int64_t* shape) {
    return guarded([&] {
        const Reader& self = reader_from(reader);
        required(name, "name");
        const Box box =
            grid_axes == 0 ? self.share(name) : self.share(name, shape_of(grid_axes, grid, "grid"));
        give_numbers(box.offset, offset, "offset");
        give_numbers(box.shape, shape, "shape");
    });
}

int cistern_read(const cistern_reader* reader, const char* name, const cistern_type* type,
                 void* data, size_t count, const cistern_block* block) {
    return guarded([&] {
        reader_from(reader).read_bytes(text(name, "name"), destination_from(type, data, count),
                                       block_from(block));
    });
}

int cistern_read_box(const cistern_reader* reader, const char* name, const cistern_type* type,
                     void* data, size_t count, int axes, const int64_t* offset,
                     const int64_t* shape) {
    return guarded([&] {
        const Block block = placed(info_of(reader, name).shape, shape_of(axes, offset, "offset"),
                                   shape_of(axes, shape, "shape"));
        reader->reader.read_bytes(name, destination_from(type, data, count), block);
    });
}

int cistern_read_strings(const cistern_reader* reader, const char* name, int axes,
                         const int64_t* offset, const int64_t* shape, char*** strings,
                         size_t* count) {
    return create_list(strings, count, [&] {
        const Reader& self = reader_from(reader);
        required(name, "name");
        const Box box{shape_of(axes, offset, "offset"), shape_of(axes, shape, "shape")};
        return axes == 0 ? self.read<std::string>(name) : self.read<std::string>(name, box);
    });
}

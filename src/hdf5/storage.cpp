#include "hdf5/storage.hpp"

#include "hdf5/filters.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"

#include <algorithm>

namespace cistern::h5 {
namespace {

constexpr std::string_view inspect_storage = "inspect a dataset's storage";
constexpr std::string_view choose = "set up a dataset's storage";

Filter filter_at(hid_t creation, unsigned index) {
    std::array<unsigned, 256> values{};  // The most that HDF5 hands out.
    std::size_t count = values.size();
    unsigned flags = 0;
    const int id =
        check(H5Pget_filter2(creation, index, &flags, &count, values.data(), 0, nullptr, nullptr),
              inspect_storage);
    return {id,
            (flags & H5Z_FLAG_OPTIONAL) != 0,
            {values.data(), values.data() + std::min(count, values.size())}};
}

void set_pipeline(hid_t creation, const Pipeline& pipeline) {
    if (!pipeline.empty()) {
        register_filters();
    }
    for (const Filter& filter : pipeline) {
        check(H5Pset_filter(creation, filter.id,
                            filter.optional ? H5Z_FLAG_OPTIONAL : H5Z_FLAG_MANDATORY,
                            filter.parameters.size(), filter.parameters.data()),
              choose);
    }
}

/// The fill time is stored, and binds later programs too: under `NEVER`, HDF5 reads a missing
/// chunk as whatever its buffer held.
H5D_fill_time_t fill_time(const Storage& storage, Fill fill) {
    if (fill == Fill::by_hdf5 || storage.is_compact) {
        return H5D_FILL_TIME_ALLOC;
    }
    const bool may_lack_chunks =
        !storage.chunk.empty() && (fill == Fill::by_engine || storage.resizable);
    return may_lack_chunks ? H5D_FILL_TIME_IFSET : H5D_FILL_TIME_NEVER;
}

}  // namespace

Storage storage_of(hid_t dataset) {
    const Space space(check(H5Dget_space(dataset), inspect_storage));
    const Properties creation(check(H5Dget_create_plist(dataset), inspect_storage));
    Storage storage;
    storage.shape = shape_of(space);

    Extents extents{};
    check(H5Sget_simple_extent_dims(space, nullptr, extents.data()), inspect_storage);
    storage.resizable = extents[0] == H5S_UNLIMITED;
    const H5D_layout_t layout = check(H5Pget_layout(creation), inspect_storage);
    storage.is_compact = layout == H5D_COMPACT && storage.shape.empty();
    if (layout == H5D_CHUNKED) {
        const int axes =
            check(H5Pget_chunk(creation, static_cast<int>(extents.size()), extents.data()),
                  inspect_storage);
        storage.chunk =
            std::span(extents).first(std::min(static_cast<std::size_t>(axes), extents.size()));
        if (storage.chunk.size() != storage.shape.size() ||
            std::ranges::count(storage.chunk, 0U) > 0) {
            fail(Cause{"chunks of " + to_string(storage.chunk) + " do not suit the shape " +
                       to_string(storage.shape)},
                 inspect_storage);
        }
    }
    const auto filters = static_cast<unsigned>(check(H5Pget_nfilters(creation), inspect_storage));
    for (unsigned index = 0; index < filters; ++index) {
        storage.pipeline.push_back(filter_at(creation, index));
    }
    return storage;
}

bool is_chunk_absent(hid_t dataset, const Shape& offset, const Cause& cause) {
    if (cause.text == "chunk address isn't defined" || cause.text == "storage is not initialized") {
        return true;
    }
    // This walks the whole index, but does not rely on HDF5's wording.
    unsigned skipped = 0;
    haddr_t address = 0;
    hsize_t size = 0;
    return cause.code == ErrorCode::format &&
           H5Dget_chunk_info_by_coord(dataset, to_extents(offset).data(), &skipped, &address,
                                      &size) >= 0 &&
           address == HADDR_UNDEF;
}

bool has_chunk(hid_t dataset, const Shape& offset) {
    return stored_chunk_bytes(dataset, offset) > 0;
}

std::uint64_t stored_chunk_bytes(hid_t dataset, const Shape& offset) {
    hsize_t size = 0;
    if (H5Dget_chunk_storage_size(dataset, to_extents(offset).data(), &size) >= 0) {
        return size;
    }
    const Cause cause = take_cause();
    if (!is_chunk_absent(dataset, offset, cause)) {
        fail(cause, "find the chunk at " + to_string(offset));
    }
    return 0;
}

herr_t read_stored_chunk(hid_t dataset, const Shape& offset, std::uint32_t& skipped, void* bytes,
                         [[maybe_unused]] std::size_t capacity) {
    const Extents position = to_extents(offset);
#if H5_VERSION_GE(2, 0, 0)
    return H5Dread_chunk2(dataset, H5P_DEFAULT, position.data(), &skipped, bytes, &capacity);
#else
    return H5Dread_chunk(dataset, H5P_DEFAULT, position.data(), &skipped, bytes);
#endif
}

void set_chunking(hid_t creation, const Storage& storage) {
    check(H5Pset_chunk(creation, static_cast<int>(storage.chunk.size()),
                       to_extents(storage.chunk).data()),
          choose);
    set_pipeline(creation, storage.pipeline);
}

Properties creation_properties(const Storage& storage, Fill fill) {
    Properties creation = make_properties(H5P_DATASET_CREATE);
    check(H5Pset_obj_track_times(creation, false), choose);
    check(H5Pset_fill_time(creation, fill_time(storage, fill)), choose);
    if (storage.is_compact) {
        check(H5Pset_layout(creation, H5D_COMPACT), choose);
    } else if (storage.chunk.empty()) {
        check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), choose);
    } else {
        set_chunking(creation, storage);
    }
    return creation;
}

}  // namespace cistern::h5

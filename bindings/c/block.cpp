#include "handles.hpp"

using namespace cistern;
using namespace cistern::c;

namespace {

/// Stands in for a block that could not even be allocated.
cistern_block out_of_memory{joined(), std::make_exception_ptr(std::bad_alloc())};

}  // namespace

const Block& c::block_from(const cistern_block* handle) {
    static const Block whole = joined();
    if (handle == nullptr) {
        return whole;
    }
    if (handle->error) {
        std::rethrow_exception(handle->error);
    }
    return handle->block;
}

int c::allocate_block(cistern_block** block) noexcept {
    return guarded([&] {
        required(block, "the place for the block") = &out_of_memory;
        *block = new cistern_block;  // NOLINT(*-exception-at-new): `guarded` handles it.
    });
}

int cistern_joined(int axes, const int64_t* shape, cistern_block** block) {
    return create_block(block, [&] { return joined(shape_of(axes, shape, "shape")); });
}

int cistern_tiled(int axes, const int64_t* grid, const int64_t* shape, cistern_block** block) {
    return create_block(
        block, [&] { return tiled(shape_of(axes, grid, "grid"), shape_of(axes, shape, "shape")); });
}

int cistern_placed(int axes, const int64_t* global, const int64_t* offset, const int64_t* shape,
                   cistern_block** block) {
    return create_block(block, [&] {
        return placed(shape_of(axes, global, "global"), shape_of(axes, offset, "offset"),
                      shape_of(axes, shape, "shape"));
    });
}

int cistern_indexed(int64_t rows, size_t count, const int64_t* ids, int row_axes,
                    const int64_t* row_shape, cistern_block** block) {
    return create_block(block, [&] {
        return indexed(rows, array(ids, count, "ids"), shape_of(row_axes, row_shape, "row_shape"));
    });
}

int cistern_scalar(cistern_block** block) {
    return create_block(block, [] { return scalar(); });
}

int cistern_rows_of(const cistern_block* rows, int row_axes, const int64_t* row_shape,
                    cistern_block** block) {
    return create_block(block, [&] {
        return block_from(&required(rows, "rows"))
            .rows_of(shape_of(row_axes, row_shape, "row_shape"));
    });
}

int cistern_block_at(cistern_block* block, int axes, const int64_t* coordinates) {
    return change_block(block, [&](const Block& old) {
        return old.at(shape_of(axes, coordinates, "coordinates"));
    });
}

int cistern_block_within(cistern_block* block, int axes, const int64_t* buffer,
                         const int64_t* start, const int64_t* stride) {
    return change_block(block, [&](const Block& old) {
        return old.within(shape_of(axes, buffer, "buffer"), shape_of(axes, start, "start"),
                          optional_shape(axes, stride));
    });
}

int cistern_block_flatten(cistern_block* block) {
    return change_block(block, [](const Block& old) { return old.flattened(); });
}

int cistern_block_share(cistern_block* block) {
    return change_block(block, [](const Block& old) { return old.shared(); });
}

int cistern_block_along(cistern_block* block, int axis) {
    return change_block(block, [&](const Block& old) { return old.along(axis); });
}

int cistern_block_free(cistern_block* block) {
    return block == &out_of_memory ? CISTERN_OK : release(block, "block");
}

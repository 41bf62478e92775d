#include "classic/stored_dataset.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/native.hpp"
#include "hdf5/space.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <span>

namespace cistern::classic {
namespace {

void expect_within(const char* what, const Dimensions& whole, const Dimensions& offset,
                   const Dimensions& count) {
    if (!layout::fits({to_shape(offset), to_shape(count)}, to_shape(whole))) {
        throw UsageError(concat("a block of size ", count.toString(), " at ", offset.toString(),
                                " leaves the ", what, ", whose size is ", whole.toString()));
    }
}

/// A box of three axes, moved by `offset`, on its last `axes` axes.
Box moved(const Box& box, const Dimensions& offset, std::size_t axes) {
    const Shape start = to_shape(to_dimensions(box.offset) + offset);
    return {std::span(start).last(axes), std::span(box.shape).last(axes)};
}

}  // namespace

StoredDataset::StoredDataset(hid_t file, const std::string& path)
    : region_(h5::open_region(file, path)),
      type_(h5::in_native_order(
          h5::Datatype(h5::check(H5Dget_type(region_.dataset), "read the type of", path)))),
      size_(region_.is_null ? Dimensions() : to_dimensions(region_.shape)) {}

Dimensions StoredDataset::on_own_axes(Dimensions numbers, hsize_t padding) const {
    std::fill(numbers.getPointer() + std::max<std::size_t>(region_.shape.size(), 1),
              numbers.getPointer() + DSP_DIM_MAX, padding);
    return numbers;
}

void StoredDataset::read(const Dimensions& offset, const Dimensions& count, hid_t type,
                         const Destination& destination) const {
    expect_within("dataset", size_, offset, count);
    expect_within("buffer", destination.size, destination.offset, count);

    const Shape shape = to_shape(count);
    const h5::Space memory = h5::make_space(to_shape(destination.size));
    const layout::ChunkGrid slabs(
        shape, layout::slab_shape(shape, limits::transfer_bytes / h5::size_of(type)));
    for (std::uint64_t index = 0; index < slabs.count(); ++index) {
        const Box slab = slabs.box(index);
        h5::select(memory, moved(slab, destination.offset, DSP_DIM_MAX));
        const h5::Space stored = region_.select(moved(slab, offset, region_.shape.size()));
        h5::check(H5Dread(region_.dataset, type, memory, stored, H5P_DEFAULT, destination.buffer),
                  "read the dataset");
    }
}

}  // namespace cistern::classic

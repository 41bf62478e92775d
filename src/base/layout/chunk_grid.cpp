#include "base/layout/chunk_grid.hpp"

#include <algorithm>
#include <numeric>

namespace cistern::layout {

ChunkGrid::ChunkGrid(Shape dataset, Shape chunk)
    : dataset_(std::move(dataset)), chunk_(std::move(chunk)), counts_(dataset_) {
    for (std::size_t axis = 0; axis < counts_.size(); ++axis) {
        counts_[axis] = dataset_[axis] == 0 ? 0 : (dataset_[axis] - 1) / chunk_[axis] + 1;
    }
}

Box ChunkGrid::box(std::uint64_t index) const {
    Box box{chunk_, chunk_};
    for (std::size_t axis = counts_.size(); axis-- > 0;) {
        box.offset[axis] = index % counts_[axis] * chunk_[axis];
        box.shape[axis] = std::min(chunk_[axis], dataset_[axis] - box.offset[axis]);
        index /= counts_[axis];
    }
    return box;
}

std::uint64_t ChunkGrid::number_of(const Shape& position) const {
    std::uint64_t number = 0;
    for (std::size_t axis = 0; axis < counts_.size(); ++axis) {
        number = number * counts_[axis] + position[axis] / chunk_[axis];
    }
    return number;
}

std::vector<std::uint64_t> ChunkGrid::touching(const Box& box) const {
    for (std::size_t axis = 0; axis < counts_.size(); ++axis) {
        if (box.shape[axis] == 0 || box.offset[axis] >= dataset_[axis]) {
            return {};
        }
    }
    std::vector<std::uint64_t> indices{0};
    for (std::size_t axis = 0; axis < counts_.size(); ++axis) {
        const std::uint64_t offset = box.offset[axis];
        const std::uint64_t extent = std::min(box.shape[axis], dataset_[axis] - offset);
        const std::uint64_t first = offset / chunk_[axis];
        const std::uint64_t count = (offset + extent - 1) / chunk_[axis] - first + 1;
        // Each index makes way for `count` finer ones, from the back.
        std::size_t outer = indices.size();
        indices.resize(outer * count);
        while (outer-- > 0) {
            std::uint64_t* const finer = indices.data() + outer * count;
            std::iota(finer, finer + count, indices[outer] * counts_[axis] + first);
        }
    }
    return indices;
}

Shape slab_shape(const Shape& shape, std::uint64_t elements) {
    Shape slab = shape;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        slab[axis] = std::max<std::uint64_t>(std::min(shape[axis], elements), 1);
        elements /= slab[axis];
    }
    return slab;
}

std::vector<Box> slabs_of(const Box& box, std::uint64_t elements) {
    if (box.shape.elements() <= elements) {
        return {box};
    }
    const ChunkGrid grid(box.shape, slab_shape(box.shape, elements));
    std::vector<Box> slabs(grid.count());
    for (std::size_t index = 0; index < slabs.size(); ++index) {
        Box& slab = slabs[index] = grid.box(index);
        std::ranges::transform(slab.offset, box.offset, slab.offset.begin(), std::plus<>());
    }
    return slabs;
}

}  // namespace cistern::layout

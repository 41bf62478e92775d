#include "write/engine/direct/overwrites.hpp"

#include "base/layout/view.hpp"

#include <algorithm>
#include <utility>

namespace cistern::engine::direct {
namespace {

/// \pre There is a block.
Box box_around(const layout::BoxList& blocks) {
    Box around = blocks.box(0);
    for (std::size_t axis = 0; axis < blocks.axes(); ++axis) {
        std::uint64_t end = 0;
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            around.offset[axis] = std::min(around.offset[axis], blocks.offset(index)[axis]);
            end = std::max(end, blocks.offset(index)[axis] + blocks.shape(index)[axis]);
        }
        around.shape[axis] = end - around.offset[axis];
    }
    return around;
}

}  // namespace

void Overwrites::add(FileRange range) {
    change_.replace(range);
    announce(range);
}

void Overwrites::announce(FileRange range) {
    if (journal_ != nullptr) {
        journal_->announce(range);
    }
}

void Overwrites::add_part(std::uint64_t address, const Box& stored, const Box& part,
                          std::size_t element_bytes) {
    const layout::View view =
        layout::View::dense(stored.shape, element_bytes).part(part, stored.offset);
    const FileRange span{address + view.start_bytes, view.span_bytes()};
    change_.patch(span);
    announce(span);
}

void Overwrites::add_blocks(const plan::Update& update, std::uint64_t address) {
    const Box whole{Shape::filled(update.storage.shape.size(), 0), update.storage.shape};
    const layout::BoxList& blocks = update.decomposition->blocks;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        add_part(address, whole, blocks.box(index), update.type.size());
    }
}

void Overwrites::add_blocks(const plan::Update& update, std::uint64_t address,
                            const Shape& chunk_offset) {
    const auto [bounds, is_new] = bounds_.try_emplace(update.decomposition);
    if (is_new) {
        bounds->second = box_around(update.decomposition->blocks);
    }
    const Box chunk{chunk_offset, update.storage.chunk};
    if (const std::optional<Box> part = layout::intersect(chunk, bounds->second)) {
        add_part(address, chunk, *part, update.type.size());
    }
}

void Overwrites::flush() {
    if (journal_ != nullptr) {
        journal_->flush();
    }
    for (const FileRange& range : std::exchange(to_clear_, {}).list()) {
        file_.write_zeros(range);
        recorder_.add_unhashed(range);
    }
    bounds_.clear();
}

}  // namespace cistern::engine::direct

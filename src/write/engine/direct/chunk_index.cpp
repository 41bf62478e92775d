#include "write/engine/direct/chunk_index.hpp"

#include "base/layout/chunk_grid.hpp"

namespace cistern::engine::direct {

ChunkIndex::ChunkIndex(const Storage& storage, DatasetAddresses planned)
    : planned_(std::move(planned)), first_shape_(storage.shape), chunk_(storage.chunk) {}

format::Chunk ChunkIndex::planned_chunk(std::uint64_t position) const {
    const auto [cell, slot] = planned_.table->all[position];
    const layout::Places& places = planned_.places[slot.node];
    return {cell, places.address(slot.index), static_cast<std::uint32_t>(places.bytes_each)};
}

ChunkIndex::Tree& ChunkIndex::tree() {
    if (!planned_.table && listed_.empty()) {
        return tree_;
    }
    const layout::ChunkGrid grid(first_shape_, chunk_);
    const std::size_t count = planned_.table ? planned_.table->all.size() : listed_.size();
    for (std::size_t position = 0; position < count; ++position) {
        const format::Chunk chunk = planned_.table ? planned_chunk(position) : listed_[position];
        tree_.try_emplace(tree_.end(), grid.box(chunk.number).offset,
                          codec::ChunkLocation{chunk.address, chunk.bytes, chunk.skipped});
    }
    planned_ = {};
    listed_ = std::vector<format::Chunk>();
    return tree_;
}

format::Chunked ChunkIndex::list(const Shape& shape) {
    if (shape != first_shape_ || !tree_.empty()) {
        const layout::ChunkGrid grid(shape, chunk_);
        for (const auto& [origin, chunk] : Tree(std::move(tree()))) {
            listed_.push_back({grid.number_of(origin), chunk.address,
                               static_cast<std::uint32_t>(chunk.size), chunk.skipped});
        }
    }
    if (planned_.table) {
        return {planned_.table->all.size(),
                [this](std::uint64_t first, std::span<format::Chunk> to) {
                    std::ranges::generate(to, [&] { return planned_chunk(first++); });
                }};
    }
    if (!std::ranges::is_sorted(listed_, {}, &format::Chunk::number)) {
        std::ranges::stable_sort(listed_, {}, &format::Chunk::number);  // Quick on sorted runs.
    }
    return {listed_.size(), [this](std::uint64_t first, std::span<format::Chunk> to) {
                std::ranges::copy(std::span(listed_).subspan(first, to.size()), to.begin());
            }};
}

}  // namespace cistern::engine::direct

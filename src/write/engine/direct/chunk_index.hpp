/// \file
/// Where the chunks of one dataset lie, while its file is being written.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "format/dataset.hpp"
#include "write/engine/direct/addresses.hpp"

namespace cistern::engine::direct {

/// Most datasets are written in the round that creates them, and their chunks are only listed.
/// The list becomes a search tree when a later round looks for a chunk.
class ChunkIndex {
public:
    struct COrder {
        bool operator()(const Shape& left, const Shape& right) const {
            return std::ranges::lexicographical_compare(left, right);
        }
    };
    /// By the position of a chunk's first element, which a resize does not change.
    using Tree = std::map<Shape, codec::ChunkLocation, COrder>;

    /// `planned` has the chunks that the round which creates the dataset has placed, if any.
    ChunkIndex(const Storage& storage, DatasetAddresses planned);

    /// Adds a chunk in that same round.
    void append(const format::Chunk& chunk) { listed_.push_back(chunk); }

    [[nodiscard]] Tree& tree();

    /// For `format::encode`, given the dataset's final shape. It refers to this object.
    [[nodiscard]] format::Chunked list(const Shape& shape);

private:
    [[nodiscard]] format::Chunk planned_chunk(std::uint64_t position) const;

    // One of the three has the chunks. The first two number them on the grid of `first_shape_`.
    DatasetAddresses planned_;
    std::vector<format::Chunk> listed_;
    Tree tree_;

    Shape first_shape_;
    Shape chunk_;
};

}  // namespace cistern::engine::direct

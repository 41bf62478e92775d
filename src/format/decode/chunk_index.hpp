/// \file
/// Finding a dataset's chunks, whichever of the six indexes it has (specification, appendix C).
#pragma once

#include "format/decode/dataset.hpp"

namespace cistern::format::decode {

/// A chunk's location is its position in the source, where all of it lies. Its filter mask has all
/// bits set if it is stored without filters because it reaches past the dataset's edge.
class ChunkIndex {
public:
    /// `offset` is that of the chunk's first element in the dataset.
    using Visitor = std::function<void(const Shape& offset, const codec::ChunkLocation& chunk)>;

    /// Reads nothing, and keeps no reference to the dataset. \pre Its layout is `Chunked`.
    ChunkIndex(const File& file, const Dataset& dataset);

    /// Visits the stored chunks that have an element of the dataset within `box`. They come in C
    /// order, except that an extensible array has its unlimited axis slowest. The time is that of
    /// reading the parts of the index that meet the box, however many chunks are absent.
    /// \pre The box has the dataset's axes.
    void for_each(const Box& box, const Visitor& visit) const;

    void for_each(const Visitor& visit) const {
        for_each({Shape::filled(space_.shape.size(), 0), space_.shape}, visit);
    }

    /// The chunk that has this element; nothing if it has no storage.
    [[nodiscard]] std::optional<codec::ChunkLocation> find(const Shape& element) const;

private:
    class Query;

    const File* file_;
    Dataspace space_;
    Chunked layout_;
    bool is_filtered_;
};

}  // namespace cistern::format::decode

/// \file
/// What an engine is asked to do. It has been checked, and is the same on all ranks but for each
/// one's tasks and sources.
#pragma once

#include "base/storage.hpp"
#include "write/layout/route.hpp"
#include "write/plan/attributes.hpp"
#include "write/plan/source.hpp"
#include "write/precision/notes.hpp"

namespace cistern::plan {

/// What happens to one dataset in a round.
struct Update {
    std::string name;
    Type type;
    Storage storage;  ///< With the shape that it has after the round.
    bool is_new = false;
    std::optional<Shape> resized = {};  ///< A shape that an existing dataset takes first.
    bool has_blocks = false;            ///< On any rank.
    bool is_covered = false;            ///< It is new, of fixed size, and all of it is given now.
    std::uint64_t added_bytes = 0;      ///< By how much it grows, in whole chunks and unfiltered.
    std::optional<std::string> scalar = {};  ///< The bytes of a dataset without axes, on all ranks.
    Attributes attributes = {};              ///< Of a dataset that the last round creates.
    bool has_automatic_chunks = false;       ///< Of a new dataset: the user left them to Cistern.

    std::shared_ptr<layout::Route> route = {};  ///< Null without blocks.
    std::vector<SourceBlock> sources = {};
    std::size_t first_block = 0;  ///< The number of `sources[0]` in the decomposition.
    /// The blocks of all ranks, if there are any.
    std::shared_ptr<const layout::Decomposition> decomposition = {};

    [[nodiscard]] std::span<const layout::Task> tasks() const noexcept {
        return route ? route->tasks : std::span<const layout::Task>();
    }
    [[nodiscard]] const SourceBlock& source_of(const layout::Piece& piece) const {
        return sources[piece.block - first_block];
    }
    [[nodiscard]] bool is_chunked() const noexcept { return !storage.chunk.empty(); }
    [[nodiscard]] bool is_filtered() const noexcept { return !storage.pipeline.empty(); }
    /// Whether each chunk is put together by one rank, and stored in one piece.
    [[nodiscard]] bool stores_whole_chunks() const noexcept {
        return is_filtered() || (is_chunked() && !storage.fill.empty());
    }
    [[nodiscard]] std::uint64_t bytes_of(const Shape& shape) const {
        return shape.elements() * type.size();
    }
};

struct Additions;

struct Round {
    std::vector<std::string> removals;  ///< They exist, and go first.
    std::vector<Update> updates;        ///< By name.
    /// New contiguous datasets, all of whose elements get the fill value. These updates make a
    /// round of their own, with the removals, before the other updates; an engine never sees them
    /// here.
    std::vector<Update> fillings = {};
    std::shared_ptr<const Additions> additions = {};  ///< Only in the last round, on rank 0.
};

/// Something that an iteration held before it was begun.
struct ExistingObject {
    enum class Kind : std::uint8_t {
        group,
        dataset,
        inner_link,  ///< A soft link to an object of the same file.
        link,        ///< Any other link: one that leads into another file, or nowhere.
        other,       ///< A committed type.
    };

    std::string path;
    Kind kind = Kind::other;
    std::optional<Type> type = {};  ///< Of a dataset, unless Cistern cannot write it.
    Storage storage = {};
    precision::Precision precision = {};  ///< As the dataset's attributes record it.
    std::vector<std::string> dimensions = {};
    bool is_placeholder = false;  ///< It only stands for a named axis; see `hdf5/scales.hpp`.
    precision::Notes notes = {};  ///< See `write/precision/meaning.hpp`.
};

}  // namespace cistern::plan

/// \file
/// Where a dataset's elements are: the Data Layout message, of versions 1 to 5, and the External
/// Data Files message (specification IV.A.2.i and IV.A.2.h).
#pragma once

#include "base/codec/chunk_record.hpp"
#include "format/decode/dataspace.hpp"
#include "format/decode/global_heap.hpp"
#include "format/decode/object.hpp"

#include <variant>

namespace cistern::format::decode {

struct Compact {
    Piece elements;  ///< Exactly all of them.
};

struct Contiguous {
    /// In the source, which has all of the elements. Nothing if none has been written.
    std::optional<std::uint64_t> position;
};

/// `ChunkIndex` finds the chunks.
struct Chunked {
    /// As the file numbers them.
    enum class Index : std::uint8_t {
        btree1,
        single,
        implicit,
        fixed_array,
        extensible_array,
        btree2
    };

    Shape shape;              ///< Of a chunk. It has the dataset's axes, and at least one element.
    std::uint64_t bytes = 0;  ///< Of a chunk before the filters.
    /// Otherwise a chunk that reaches past the dataset's edge is stored without filters.
    bool filters_partial_chunks = true;
    Index index = Index::btree1;
    std::uint64_t address = no_address;  ///< Of the index, or of the chunks if it has no structure.
    std::uint64_t single_size = 0;       ///< Of the chunk of `Index::single`, as stored,
    std::uint32_t single_skipped = 0;    ///< and its filter mask.
};

/// `read_mappings` gives the list.
struct Virtual {
    GlobalHeapId mappings;
};

/// The elements lie in C order in these parts of other files, one after the other.
struct RawFiles {
    struct Part {
        std::string name;
        std::uint64_t position;
        std::uint64_t size;  ///< Only as much as the dataset uses.
    };

    std::vector<Part> parts;
};

using Layout = std::variant<Contiguous, Compact, Chunked, Virtual, RawFiles>;

/// \pre The size of all elements together fits 64 bits.
[[nodiscard]] Layout read_layout(const Object& dataset, const Dataspace& space,
                                 std::size_t element_bytes);

}  // namespace cistern::format::decode

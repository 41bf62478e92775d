/// \file
/// Taking pieces of blocks from the caller's memory, so that each cache line is fetched once.
///
/// The file's order does that for most arrays. In two kinds, a line also holds elements that lie
/// far away in the file:
///
/// | Array                       | A line also holds | So                                         |
/// |-----------------------------|-------------------|--------------------------------------------|
/// | Transposed, as Fortran's is | Later planes      | A band of planes is packed in one pass     |
/// | A member of many structs    | Other datasets    | Its slabs wait, and go in memory's order   |
#pragma once

#include "write/transport/output.hpp"

#include <map>

namespace cistern::transport {

class PieceWriter {
public:
    explicit PieceWriter(Output& output) noexcept : output_(output) {}

    /// Comes before the first piece of each dataset. The pieces then follow in their cells' order.
    void begin_dataset() noexcept { band_.reset(); }

    /// As `Output::write`. `source` must live until all that waits has been written and flushed.
    void write(const StoredArray& array, const plan::SourceBlock& source, const Box& piece);

    /// Writes one of the slabs that wait, if there is one, and returns whether there was.
    bool write_waiting();

private:
    struct Slab {
        StoredArray array;
        const plan::SourceBlock* source;
        Box box;
    };

    /// Packs the next band if that is due. Returns whether the band holds the slab.
    [[nodiscard]] bool advance_band(const plan::SourceBlock& source, const Box& slab);

    Output& output_;
    Scratch band_memory_;
    std::optional<plan::SourceBlock> band_;
    const plan::SourceBlock* band_source_ = nullptr;
    std::multimap<const std::byte*, Slab> waiting_;  ///< By their place in the caller's memory.
};

}  // namespace cistern::transport

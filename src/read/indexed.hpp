/// \file
/// Reading rows by their ids: nearby rows in one piece, through a buffer of bounded size.
#pragma once

#include "base/layout/row_array.hpp"
#include "base/scratch.hpp"

#include <cistern/reader.hpp>

namespace cistern::reader {

/// Rows that follow each other in a dataset.
struct RowRun {
    std::uint64_t first = 0;
    std::uint64_t count = 0;

    [[nodiscard]] std::uint64_t end() const noexcept { return first + count; }
};

/// One dataset, as an indexed block reads it. It must not outlive its arguments.
class IndexedReading {
public:
    /// \throws what `Reader::read_into` does for a bad name, block, buffer or type.
    IndexedReading(const Reader& reader, std::string_view name, const MutableBuffer& buffer,
                   const Block& block);

    [[nodiscard]] const layout::IndexedBlock& block() const noexcept { return block_; }
    /// In one layer.
    [[nodiscard]] std::size_t row_bytes() const noexcept { return row_bytes_; }
    /// The rows of a chunk if chunks are read whole, as filtered ones are; otherwise 1.
    [[nodiscard]] std::uint64_t granule() const noexcept { return granule_; }

    /// Fills the buffer with the block's rows.
    void read_block();

    /// Reads runs that ascend and do not overlap, one behind the other, and layer after layer.
    /// They have `rows` rows in all.
    void read_runs(std::span<const RowRun> runs, std::uint64_t rows, std::byte* packed);

private:
    /// Layers that are read together.
    struct Band {
        Box box;  ///< With all rows.
        std::uint64_t first_layer = 0;
        std::uint64_t layers = 0;
    };

    /// Runs `begin` to `end` of some list, and the rows from the first one to the last.
    struct Window {
        std::size_t begin = 0;
        std::size_t end = 0;
        RowRun rows;
    };

    template <class Visit>
    void for_each_band(const Visit& visit) const;
    /// The runs from `begin` that are best read in one piece. `run(k)` gives each of `count`.
    template <class Run>
    [[nodiscard]] Window window_from(const Band& band, std::size_t begin, std::size_t count,
                                     const Run& run) const;
    template <class Run>
    [[nodiscard]] const std::byte* load(const Band& band, const Window& window, const Run& run);
    /// Puts the rows at `first` of each layer of `to`, which has `count` rows in each.
    void read(const Band& band, const RowRun& rows, std::byte* to, std::uint64_t first,
              std::uint64_t count) const;

    const Reader& reader_;
    std::string_view name_;
    const MutableBuffer& buffer_;
    layout::IndexedBlock block_;
    std::size_t row_bytes_;
    std::uint64_t granule_ = 1;
    std::uint64_t band_granule_ = 1;  ///< The same along axis 0.
    Scratch window_;
};

}  // namespace cistern::reader

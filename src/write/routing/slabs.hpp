/// \file
/// The rows of a rank's own range, as the few placed blocks that the engines write.
#pragma once

#include "write/routing/delivery.hpp"

namespace cistern::routing {

/// Each run of ids could be a block of its own, but all ranks learn of every block, and each costs
/// about a kilobyte. So where runs are many, short gaps between them are filled in.
class Slabs {
public:
    /// `gap_element` is what gaps are filled with, or empty if they must be left alone.
    /// `delivery` must outlive this.
    Slabs(const Delivery& delivery, std::uint64_t layers, std::size_t row_bytes,
          std::vector<std::byte> gap_element);

    /// Of each layer, with those that are filled in.
    [[nodiscard]] std::size_t rows() const noexcept { return rows_; }
    [[nodiscard]] std::size_t layer_bytes() const noexcept { return rows_ * row_bytes_; }

    /// Each layer of `data` starts with the range's distinct rows, packed. Moves them apart and
    /// fills the gaps. Returns the blocks, which then follow each other in every layer.
    [[nodiscard]] std::vector<RowRun> spread(std::byte* data) const;

private:
    /// The rows that are filled in before a run: all of its gap, or none.
    [[nodiscard]] std::uint64_t filled_before(std::size_t run) const noexcept;
    void spread_layer(std::byte* layer, const std::byte* gap) const noexcept;

    const Delivery& delivery_;
    std::uint64_t layers_;
    std::size_t row_bytes_;
    std::vector<std::byte> gap_element_;
    std::uint64_t longest_filled_gap_;
    std::size_t rows_;
};

}  // namespace cistern::routing

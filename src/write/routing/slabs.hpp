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
    Slabs(const Delivery& delivery, std::size_t row_bytes, std::vector<std::byte> gap_element);

    /// Where the range's distinct rows go, packed.
    [[nodiscard]] std::byte* data() const noexcept { return data_; }
    [[nodiscard]] std::shared_ptr<const void> owner() const noexcept { return storage_; }

    /// Moves those rows apart and fills the gaps. Returns the blocks, which then follow each other
    /// in `data()`.
    [[nodiscard]] std::vector<RowRun> spread();

private:
    /// The rows that are filled in before a run: all of its gap, or none.
    [[nodiscard]] std::uint64_t filled_before(std::size_t run) const noexcept;

    const Delivery& delivery_;
    std::size_t row_bytes_;
    std::vector<std::byte> gap_element_;
    std::uint64_t longest_filled_gap_;
    std::size_t rows_;
    std::shared_ptr<Scratch> storage_ = std::make_shared<Scratch>();
    std::byte* data_ = nullptr;
};

}  // namespace cistern::routing

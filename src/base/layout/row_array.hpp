/// \file
/// Copying chosen rows of an array to and from packed rows.
///
/// Ids may index any axis. A *layer* is the part of the array that has one index on each of the
/// axes before that one, and a *row* is what one id selects of a layer. So ids along axis 0 have
/// one layer, and `[levels, columns]` along axis 1 has a layer for each level.
#pragma once

#include "base/layout/buffer.hpp"

#include <cistern/block.hpp>

#include <span>

namespace cistern::layout {

/// Some rows of a layer, by their positions.
struct RowList {
    /// A position with this bit can be gathered from, but `scatter` passes over it.
    static constexpr std::uint32_t superseded = 1U << 31U;

    /// Entries `first` to `first + count` of these. If there are none, entry `k` is `k`.
    std::span<const std::uint32_t> positions;
    std::size_t first = 0;
    std::size_t count = 0;
};

/// Rows that lie near each other: one for each of `offsets`, which count from the row `first`.
struct NearRows {
    std::span<const std::uint16_t> offsets;
    std::size_t first = 0;
};

class RowArray {
public:
    /// Rows that are unbroken and follow each other.
    explicit RowArray(std::size_t row_bytes);
    RowArray(const View& view, std::size_t axis);

    /// Of a packed row.
    [[nodiscard]] std::size_t row_bytes() const noexcept { return run_bytes_ * runs_.size(); }

    /// Where a layer lies in `array`. Layers count in C order.
    template <class Byte>
    [[nodiscard]] Byte* layer(Byte* array, std::uint64_t index) const noexcept {
        return at(array, layer_offset(index));
    }

    void gather(const std::byte* layer, const RowList& rows, std::byte* packed) const noexcept;
    void scatter(const std::byte* packed, const RowList& rows, std::byte* layer) const noexcept;
    void gather(const std::byte* layer, const NearRows& rows, std::byte* packed) const noexcept;
    void scatter(const std::byte* packed, const NearRows& rows, std::byte* layer) const noexcept;

private:
    [[nodiscard]] std::uint64_t layer_offset(std::uint64_t index) const noexcept;
    template <class Position, class Copy>
    void for_each_run(std::size_t count, const Position& position, const Copy& copy) const noexcept;
    template <class Copy>
    void for_each_run(const RowList& rows, const Copy& copy) const noexcept;

    std::vector<BufferAxis> layer_axes_;  ///< The fastest first.
    std::size_t stride_bytes_;
    std::size_t run_bytes_;
    std::vector<std::uint64_t> runs_;  ///< Where each unbroken part of row 0 starts.
};

/// An indexed block, checked against its buffer.
struct IndexedBlock {
    std::shared_ptr<const detail::RowIds> ids;
    bool is_shared = false;
    Shape global;  ///< The dataset's shape.
    View memory;
    std::size_t axis = 0;  ///< That the ids index.

    /// The dataset's shape, with `count` rows in each layer.
    [[nodiscard]] Shape with_rows(std::uint64_t count) const;
    /// The dataset's rows from `first`, in all layers.
    [[nodiscard]] Box rows(std::uint64_t first, std::uint64_t count) const;
    [[nodiscard]] Block place(const Box& box) const {
        return placed(global, box.offset, box.shape);
    }
    /// The same for a box that lies from row `first` on in a packed array of `count` rows a layer.
    [[nodiscard]] Block place(const Box& box, std::uint64_t first, std::uint64_t count) const;
    [[nodiscard]] std::uint64_t layers() const;
    [[nodiscard]] std::uint64_t row_elements() const;
};

/// As `resolve`, for an indexed block. \throws UsageError also for an id that is out of range.
[[nodiscard]] IndexedBlock resolve_indexed(const Block& block, const void* data,
                                           const Elements& buffer);

}  // namespace cistern::layout

/// \file
/// Copying chosen rows of an array to and from packed rows.
#pragma once

#include "base/layout/buffer.hpp"

#include <cistern/block.hpp>

#include <span>

namespace cistern::layout {

/// Some rows of an array, by their positions along its first axis.
struct RowList {
    /// A position with this bit can be gathered from, but `scatter` passes over it.
    static constexpr std::uint32_t superseded = 1U << 31U;

    /// Entries `first` to `first + count` of these. If there are none, entry `k` is `k`.
    std::span<const std::uint32_t> positions;
    std::size_t first = 0;
    std::size_t count = 0;
};

class RowArray {
public:
    /// Rows that are unbroken and follow each other.
    explicit RowArray(std::size_t row_bytes);
    explicit RowArray(const View& view);

    /// Of a packed row.
    [[nodiscard]] std::size_t row_bytes() const noexcept { return run_bytes_ * runs_.size(); }

    void gather(const std::byte* array, const RowList& rows, std::byte* packed) const noexcept;
    void scatter(const std::byte* packed, const RowList& rows, std::byte* array) const noexcept;

private:
    template <class Copy>
    void for_each_run(const RowList& rows, const Copy& copy) const noexcept;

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

    /// The dataset's rows from `first`, as a placed block.
    [[nodiscard]] Block rows(std::uint64_t first, std::uint64_t count) const;
    [[nodiscard]] std::uint64_t row_elements() const;
};

/// As `resolve`, for an indexed block. \throws UsageError also for an id that is out of range.
[[nodiscard]] IndexedBlock resolve_indexed(const Block& block, const void* data,
                                           const Elements& buffer);

}  // namespace cistern::layout

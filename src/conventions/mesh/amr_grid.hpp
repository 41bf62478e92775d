/// \file
/// What writing and reading a hierarchy share: its names, its checks, and a patch's forms.
#pragma once

#include "base/layout/local_block.hpp"

#include <cistern/amr.hpp>

namespace cistern::mesh {

inline constexpr std::size_t max_levels = 64;

[[nodiscard]] std::string boxes_path(std::string_view mesh, std::size_t level);
/// The group that has a dataset for each field.
[[nodiscard]] std::string fields_path(std::string_view mesh, std::size_t level);

/// The same grid with one ratio for each axis. \throws UsageError for a bad one.
[[nodiscard]] AmrGrid normal_grid(AmrGrid grid);

/// \throws UsageError unless the grid has this level.
void check_level(const AmrGrid& grid, std::size_t level);

/// A box as VTK has it: the first and the last cell along x, then y, then z.
using Corners = std::array<std::int32_t, 6>;

/// \throws UsageError for a box without cells, with other axes, or beyond the range of `Corners`.
[[nodiscard]] Corners to_corners(const Box& box, std::size_t axes);
/// Nothing if `to_corners` could not have made them.
[[nodiscard]] std::optional<Box> to_box(std::span<const std::int32_t, 6> corners, std::size_t axes);

/// A patch's array in the program's memory.
class PatchArray {
public:
    /// \throws UsageError for bad `ghosts`, or unless the array has `count` elements.
    PatchArray(const Shape& cells, const Shape& ghosts, std::uint64_t components,
               std::size_t count);

    [[nodiscard]] const Shape& outer() const noexcept { return outer_; }
    [[nodiscard]] bool has_ghosts() const { return inner_.shape != outer_; }

    /// For a `block` with the shape of the cells, in an array with one component.
    [[nodiscard]] Block select(const Block& block) const;

    /// The cells without the ghosts, in the array and when packed.
    [[nodiscard]] layout::View view(const layout::Elements& buffer) const;
    [[nodiscard]] layout::View packed(std::size_t element_bytes) const;

private:
    Shape outer_;  ///< Both have one more axis if there are several components.
    Box inner_;
};

}  // namespace cistern::mesh

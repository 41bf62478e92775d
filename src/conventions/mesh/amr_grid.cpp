#include "conventions/mesh/amr_grid.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

#include <cmath>
#include <limits>

namespace cistern::mesh {
namespace {

constexpr std::uint64_t max_cells = std::numeric_limits<std::int32_t>::max();

/// One number for each axis, from as many or from one for all.
Shape for_each_axis(const char* what, const Shape& numbers, std::size_t axes) {
    numbers.validate(what);
    if (numbers.size() != 1 && numbers.size() != axes) {
        throw UsageError(concat(what, ": expected one number, or one for each of ", axes,
                                " axes, received ", numbers));
    }
    if (std::ranges::max(numbers) > max_cells) {
        throw UsageError(concat(what, ": expected numbers below 2^31, received ", numbers));
    }
    return numbers.size() == axes ? numbers : Shape::filled(axes, numbers[0]);
}

Shape with_last_axis(const Shape& shape, std::uint64_t extent) {
    Shape longer = Shape::filled(shape.size() + 1, extent);
    std::ranges::copy(shape, longer.begin());
    return longer;
}

}  // namespace

std::string boxes_path(std::string_view mesh, std::size_t level) {
    return std::string(mesh) + "/level_" + std::to_string(level) + "/boxes";
}

std::string fields_path(std::string_view mesh, std::size_t level) {
    return std::string(mesh) + "/level_" + std::to_string(level) + "/cell_data";
}

AmrGrid normal_grid(AmrGrid grid) {
    if (grid.axes() < 1 || grid.axes() > 3 || grid.spacing.size() != grid.axes()) {
        throw UsageError(concat("expected an origin and a spacing of the same 1 to 3 axes, ",
                                "received ", grid.axes(), " and ", grid.spacing.size()));
    }
    for (std::size_t axis = 0; axis < grid.axes(); ++axis) {
        if (!std::isfinite(grid.origin[axis]) || !std::isfinite(grid.spacing[axis]) ||
            grid.spacing[axis] <= 0) {
            throw UsageError(concat("expected a finite origin and a positive spacing, received ",
                                    grid.origin[axis], " and ", grid.spacing[axis], " on axis ",
                                    axis));
        }
    }
    if (grid.levels() > max_levels) {
        throw UsageError(
            concat("expected at most ", max_levels, " levels, received ", grid.levels()));
    }
    for (Shape& ratio : grid.ratios) {
        ratio = for_each_axis("a refinement ratio", ratio, grid.axes());
        if (std::ranges::min(ratio) == 0) {
            throw UsageError(concat("expected refinement ratios of at least 1, received ", ratio));
        }
    }
    return grid;
}

void check_level(const AmrGrid& grid, std::size_t level) {
    if (level >= grid.levels()) {
        throw UsageError(concat("expected a level below ", grid.levels(), ", received ", level));
    }
}

std::vector<double> AmrGrid::spacing_of(std::size_t level) const {
    check_level(*this, level);
    AmrGrid grid = normal_grid(*this);
    for (std::size_t coarser = 0; coarser < level; ++coarser) {
        for (std::size_t axis = 0; axis < axes(); ++axis) {
            grid.spacing[axis] /= static_cast<double>(grid.ratios[coarser][axis]);
        }
    }
    return std::move(grid.spacing);
}

Corners to_corners(const Box& box, std::size_t axes) {
    box.offset.validate("the box's offset");
    box.shape.validate("the box's shape");
    if (!layout::fits(box, Shape::filled(axes, max_cells)) || box.shape.elements() == 0) {
        throw UsageError(concat("expected a box of ", axes,
                                " axes that has cells and ends below 2^31, received ", box));
    }
    Corners corners{};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::size_t first = 2 * (axes - 1 - axis);
        corners[first] = static_cast<std::int32_t>(box.offset[axis]);
        corners[first + 1] = static_cast<std::int32_t>(box.offset[axis] + box.shape[axis] - 1);
    }
    return corners;
}

std::optional<Box> to_box(std::span<const std::int32_t, 6> corners, std::size_t axes) {
    Box box{Shape::filled(axes, 0), Shape::filled(axes, 0)};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::size_t first = 2 * (axes - 1 - axis);
        if (corners[first] < 0 || corners[first + 1] < corners[first]) {
            return std::nullopt;
        }
        box.offset[axis] = static_cast<std::uint64_t>(corners[first]);
        box.shape[axis] = static_cast<std::uint64_t>(corners[first + 1] - corners[first]) + 1;
    }
    return box;
}

PatchArray::PatchArray(const Shape& cells, const Shape& ghosts, std::uint64_t components,
                       std::size_t count)
    : outer_(cells),
      inner_{for_each_axis("the ghost cells", ghosts.empty() ? Shape{0} : ghosts, cells.size()),
             cells} {
    for (std::size_t axis = 0; axis < cells.size(); ++axis) {
        outer_[axis] += 2 * inner_.offset[axis];
    }
    if (components != 1) {
        outer_ = with_last_axis(outer_, components);
        inner_ = {with_last_axis(inner_.offset, 0), with_last_axis(cells, components)};
    }
    if (count != outer_.elements()) {
        throw UsageError(concat("expected ", outer_.elements(), " elements, as an array of ",
                                outer_, ", received ", count));
    }
}

Block PatchArray::select(const Block& block) const {
    return block.within(outer_, inner_.offset).flattened();
}

layout::View PatchArray::view(const layout::Elements& buffer) const {
    return layout::resolve(joined(inner_.shape).within(outer_, inner_.offset), buffer).memory;
}

layout::View PatchArray::packed(std::size_t element_bytes) const {
    return layout::View::dense(inner_.shape, element_bytes);
}

}  // namespace cistern::mesh

#include "names.hpp"
#include "pieces.hpp"
#include "vtkhdf/grids.hpp"

#include <cistern/error.hpp>

#include <cmath>

namespace cistern::program {
namespace {

/// The grid's axes, with the flat ones first. VTK reads flat grids only in that order.
std::array<std::size_t, 3> flat_axes_first(const Shape& shape) {
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::stable_partition(order, [&](std::size_t axis) { return shape[axis] == 1; });
    return order;
}

Shape in_order(const Shape& shape, const std::array<std::size_t, 3>& order) {
    if (!std::in_range<int>(std::ranges::max(shape))) {
        throw MismatchError("VTK's grids have fewer than 2^31 points along an axis");
    }
    return {shape[order[0]], shape[order[1]], shape[order[2]]};
}

/// The arrays of a flat grid lack its flat axes.
void add_arrays(ArrayWriter& arrays, const Grid& grid) {
    const auto order = flat_axes_first(grid.shape);
    const auto flat_axes = std::min<std::ptrdiff_t>(std::ranges::count(grid.shape, 1), 2);
    arrays.for_each_quantity("VTKHDF", grid, [&](const std::string& path, std::size_t index) {
        const Quantity& quantity = grid.quantities[index];
        const Shape full = in_order(grid.shape_of(quantity), order);
        const Shape shape = std::span(full.begin() + flat_axes, full.end());
        arrays.add(path, shape, {{&quantity, grid.shape_of(quantity), whole(shape)}});
    });
}

std::array<double, 3> origin_of(const Grid& grid) {
    const std::vector<Column>& position = grid.position.columns;
    return {position[0].constant, position[1].constant, position[2].constant};
}

/// The grid's step along X (0), Y or Z. Along a flat axis it is that of the longest one.
double step_along(const Grid& grid, std::size_t direction) {
    const auto length_of = [&](const Column& column) {
        return column.ramp ? grid.shape[column.ramp->axis] : 1;
    };
    const std::vector<Column>& columns = grid.position.columns;
    if (length_of(columns[direction]) > 1) {
        return columns[direction].ramp->step;
    }
    return std::abs(
        std::ranges::max_element(columns, {}, length_of)->ramp.value_or(description::Ramp{}).step);
}

/// `directions` has that of each of the image's axes, fastest first.
void begin_image(ArrayWriter& arrays, const Grid& grid, const Shape& points,
                 const std::array<std::size_t, 3>& directions) {
    std::array<int, 6> extent{};
    std::array<double, 3> spacing{};
    std::array<double, 9> matrix{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        extent[2 * axis + 1] = static_cast<int>(points[2 - axis]) - 1;
        spacing[axis] = step_along(grid, directions[axis]);
        matrix[3 * directions[axis] + axis] = 1;
    }
    arrays.begin("ImageData");
    IndexFile& file = arrays.file();
    file.set_attribute("VTKHDF", "WholeExtent", extent);
    file.set_attribute("VTKHDF", "Origin", origin_of(grid));
    file.set_attribute("VTKHDF", "Spacing", spacing);
    file.set_attribute("VTKHDF", "Direction", matrix);
}

}  // namespace

void add_image(ArrayWriter& arrays, const Grid& grid) {
    const auto order = flat_axes_first(grid.shape);
    std::array<std::size_t, 3> directions{0, 1, 2};
    for (std::size_t axis = 0; axis < 3 && grid.shape[order[2 - axis]] > 1; ++axis) {
        const auto own = std::ranges::find_if(directions, [&](std::size_t direction) {
            const auto& ramp = grid.position.columns[direction].ramp;
            return ramp && ramp->axis == order[2 - axis];
        });
        std::swap(directions[axis],
                  directions.at(static_cast<std::size_t>(own - directions.begin())));
    }
    begin_image(arrays, grid, in_order(grid.shape, order), directions);
    add_arrays(arrays, grid);
}

void add_thick_image(ArrayWriter& arrays, const Grid& grid) {
    const Shape shape = in_order(grid.shape, {0, 1, 2});
    const Shape thick{std::max<std::uint64_t>(shape[0], 2), std::max<std::uint64_t>(shape[1], 2),
                      shape[2]};
    begin_image(arrays, grid, thick, {0, 1, 2});
    arrays.for_each_quantity("VTKHDF", grid, [&](const std::string& path, std::size_t index) {
        std::vector<Segment> layers;
        for (std::uint64_t k = 0; k <= thick[0] - shape[0]; ++k) {
            for (std::uint64_t j = 0; j <= thick[1] - shape[1]; ++j) {
                layers.push_back({&grid.quantities[index], shape, {{k, j, 0}, shape}});
            }
        }
        arrays.add(path, thick, layers);
    });
}

void add_structured(ArrayWriter& arrays, const Grid& grid, bool as_lists) {
    constexpr auto coordinates = ArrayWriter::Use::coordinates;
    const Shape shape = in_order(grid.shape, flat_axes_first(grid.shape));
    const bool is_rectilinear = as_lists && shape == grid.shape;
    arrays.begin(is_rectilinear ? "RectilinearGrid" : "StructuredGrid", {2, 7});
    const auto length = [&](std::size_t axis) { return static_cast<int>(shape[axis]); };
    arrays.file().set_attribute("VTKHDF", "Dimensions",
                                std::array{length(2), length(1), length(0)});
    for (std::size_t direction = 0; is_rectilinear && direction < 3; ++direction) {
        const Quantity list{"", {grid.position.columns[direction]}};
        const Shape count{shape[2 - direction]};
        arrays.add(std::string("VTKHDF/") + "XYZ"[direction] + "Coordinates", count,
                   {{&list, line_along(grid, direction), whole(count)}}, coordinates);
    }
    if (!is_rectilinear) {
        arrays.add("VTKHDF/Points", shape, {{&grid.position, grid.shape, whole(shape)}},
                   coordinates);
    }
    add_arrays(arrays, grid);
}

// VTK reads only cells with a volume, and hides no coarse cell under a single layer of fine ones.
// So along an axis that the mesh lacks, each level is thicker than the last.
void add_amr(ArrayWriter& arrays, const Grid& grid) {
    IndexFile& file = arrays.file();
    arrays.begin("OverlappingAMR");
    file.set_attribute("VTKHDF", "GridDescription", "XYZ");
    file.set_attribute("VTKHDF", "Origin", origin_of(grid.parts.front()));
    const double finest = grid.parts.back().position.columns[0].ramp->step;
    for (std::size_t number = 0; number < grid.parts.size(); ++number) {
        const Grid& level = grid.parts[number];
        const std::string group = "VTKHDF/Level" + std::to_string(number);
        std::array<double, 3> spacing{};
        std::ranges::transform(level.position.columns, spacing.begin(), [&](const Column& column) {
            return column.ramp ? column.ramp->step : finest * static_cast<double>(number + 1);
        });
        file.set_attribute(group, "Spacing", spacing);
        const Stored boxes = arrays.stored(joined_path(level.name, "boxes"));
        file.add_array(group + "/AMRBox", boxes.type, boxes.shape, {{boxes, boxes.part}});
        file.add_group(group + "/FieldData");
        arrays.for_each_quantity(group, level, [&](const std::string& path, std::size_t index) {
            const Shape& cells = level.cell_shape;
            arrays.add(path, cells, {{&level.quantities[index], cells, whole(cells)}});
        });
    }
}

}  // namespace cistern::program

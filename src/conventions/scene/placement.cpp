#include "conventions/scene/placement.hpp"

#include "base/cast.hpp"
#include "base/nearby.hpp"

#include <cistern/error.hpp>

#include <numeric>
#include <ranges>

namespace cistern::description {
namespace {

constexpr std::uint64_t most_components = 9;

/// Of the spacing. It allows for the rounding of coordinates in single precision, and is too little
/// to be seen.
constexpr double even_enough = 1e-3;

/// The axes of `variable` that those of `coordinate` run along, by their names.
std::optional<std::vector<std::size_t>> axes_by_name(const Variable& variable,
                                                     const Variable& coordinate) {
    std::vector<std::size_t> axes;
    for (const Axis& own : coordinate.axes) {
        const auto found = std::ranges::find(variable.axes, own.name, &Axis::name);
        const auto axis = static_cast<std::size_t>(found - variable.axes.begin());
        if (own.name.empty() || found == variable.axes.end() || found->length != own.length ||
            std::ranges::count(axes, axis) > 0) {
            return std::nullopt;
        }
        axes.push_back(axis);
    }
    return axes;
}

/// The same by their lengths, which exceed the variable's by `extra`. A list is tried
/// first on the axis that its direction usually has. Otherwise later axes come first.
std::optional<std::vector<std::size_t>> axes_by_length(const Variable& variable,
                                                       const Variable& coordinate,
                                                       std::uint64_t extra) {
    std::vector<std::size_t> axes(coordinate.shape.size());
    if (const Direction direction = direction_of(coordinate);
        direction && axes.size() == 1 && !variable.shape.empty()) {
        axes[0] = variable.shape.size() - 1 - std::min(*direction, variable.shape.size() - 1);
        if (const std::uint64_t excess = coordinate.shape[0] - variable.shape[axes[0]];
            excess <= 1) {
            return excess == extra ? std::optional(axes) : std::nullopt;
        }
    }
    for (std::size_t end = variable.shape.size(); end >= axes.size() && end > 0; --end) {
        std::iota(axes.begin(), axes.end(), end - axes.size());
        if (std::ranges::equal(axes, coordinate.shape, {},
                               [&](std::size_t axis) { return variable.shape[axis] + extra; })) {
            return axes;
        }
    }
    return std::nullopt;
}

bool has_names(const Variable& variable) {
    return !variable.axes.empty() && !variable.axes[0].name.empty();
}

}  // namespace

Placer::Placer(const Reader& reader, const Iteration& iteration)
    : reader_(reader), iteration_(iteration) {
    for (const Variable& variable : iteration.variables) {
        const Variable*& example = examples_[signature_of(variable)];
        example = example == nullptr || example->coordinates.empty() ? &variable : example;
    }
}

Placer::Signature Placer::signature_of(const Variable& variable,
                                       std::optional<std::size_t> without) {
    Signature signature{std::string(parent_path(variable.path)), {}};
    for (std::size_t axis = 0; axis < variable.axes.size(); ++axis) {
        if (axis != without) {
            signature.second.emplace_back(variable.axes[axis].name, variable.shape[axis]);
        }
    }
    return signature;
}

/// As in xarray, the coordinates that one variable names hold for all on the same axes.
const std::vector<std::string>& Placer::named_coordinates(const Variable& variable) const {
    if (!variable.coordinates.empty() || !variable.geometry.empty()) {
        return variable.coordinates;
    }
    for (const auto without : {std::optional<std::size_t>(), {variable.axes.size() - 1}, {0}}) {
        const auto example = examples_.find(signature_of(variable, without));
        if (example != examples_.end() && !example->second->coordinates.empty()) {
            return example->second->coordinates;
        }
    }
    return variable.coordinates;
}

/// Those that fit, each with a direction of its own.
std::vector<Placer::Auxiliary> Placer::find_auxiliaries(const Variable& variable,
                                                        Placement& placement) const {
    std::vector<Auxiliary> found;
    const auto is_taken = [&](const Direction& direction) {
        return std::ranges::count(found, direction, &Auxiliary::direction) > 0;
    };
    for (const std::string& path : named_coordinates(variable)) {
        const Variable& coordinate = *iteration_.find(path);
        const Direction direction = direction_of(coordinate);
        if (!is_number(coordinate.type) || (!direction && coordinate.shape.size() < 2) ||
            std::ranges::count(variable.axes, path, &Axis::coordinates) > 0) {
            continue;  // A label, the time, or the coordinates of an axis.
        }
        auto axes = (has_names(variable) && has_names(coordinate)) || coordinate.shape.empty()
                        ? axes_by_name(variable, coordinate)
                        : axes_by_length(variable, coordinate, 0);
        const bool is_of_corners = !axes;
        axes = axes ? axes : axes_by_length(variable, coordinate, 1);
        if (!axes || found.size() == 3 || (direction && is_taken(direction)) ||
            (!axes->empty() && !placement.coordinates.empty() &&
             is_of_corners != placement.on_cells)) {
            placement.unused.push_back(path);
            continue;
        }
        if (!axes->empty()) {
            placement.on_cells = is_of_corners;
            placement.coordinates.push_back(path);
        }
        found.push_back({&coordinate, *axes, direction});
    }
    for (Auxiliary& auxiliary : found) {
        for (std::size_t direction = 0; !auxiliary.direction; ++direction) {
            auxiliary.direction = is_taken(direction) ? Direction() : direction;
        }
    }
    return found;
}

/// Without the axes of length 1 that say nothing of its place.
std::vector<Placer::Side> Placer::find_sides(const Variable& variable,
                                             const std::vector<Auxiliary>& auxiliaries) const {
    std::vector<Side> sides;
    for (std::size_t index = 0; index < variable.axes.size(); ++index) {
        const Axis& axis = variable.axes[index];
        const Variable* list = iteration_.find(axis.coordinates);
        list = list != nullptr && is_number(list->type) ? list : nullptr;
        const Direction direction = list != nullptr ? direction_of(*list) : direction_of(axis.name);
        const bool is_spanned = std::ranges::any_of(auxiliaries, [&](const Auxiliary& auxiliary) {
            return std::ranges::count(auxiliary.axes, index) > 0;
        });
        const bool is_spare =
            variable.axes.size() > 3 || !axis.name.empty() || !auxiliaries.empty();
        if (axis.length > 1 || direction || is_spanned || axis.ruler || !is_spare) {
            sides.push_back({index, direction, list, is_spanned});
        }
    }
    return sides;
}

/// It is the last or the first axis, and a short one. Unless its name tells, the others must make
/// a grid without it.
std::optional<std::size_t> Placer::find_components(const Variable& variable,
                                                   const std::vector<Side>& sides) const {
    if (sides.size() < 2 || (!variable.geometry.empty() && variable.axes[0].ruler)) {
        return std::nullopt;
    }
    const auto is_placed = [&](const Side& side) {
        return side.list != nullptr || side.is_spanned ||
               names_space(variable.axes[side.axis].name);
    };
    std::optional<std::size_t> found;
    for (const Side& side : {sides.front(), sides.back()}) {
        const Axis& axis = variable.axes[side.axis];
        if (axis.length > most_components || axis.length < 2 || side.is_spanned) {
            continue;
        }
        if (names_components(axis.name)) {
            return side.axis;
        }
        const auto others = [&](const auto& holds) {
            return std::ranges::all_of(
                sides, [&](const Side& other) { return other.axis == side.axis || holds(other); });
        };
        const bool has_scalar =
            sides.size() > 2 && examples_.contains(signature_of(variable, side.axis)) &&
            others([&](const Side& other) { return variable.shape[other.axis] > 3; });
        const bool has_labels = !axis.coordinates.empty();
        const bool is_vector = axis.length <= 3 && (others(is_placed) || has_scalar);
        const bool is_fourth =
            sides.size() == 4 && (!found || axis.length <= variable.shape[*found]);
        if (!is_placed(side) && (has_labels || is_vector || is_fourth)) {
            found = side.axis;
        }
    }
    return found;
}

/// Leaves a direction to just those sides whose own coordinates count.
void Placer::direct(std::vector<Side>& sides, const std::vector<Auxiliary>& auxiliaries) {
    std::array<bool, 3> is_taken{};
    for (const Auxiliary& auxiliary : auxiliaries) {
        // A single number gives way to a whole axis.
        is_taken[*auxiliary.direction] = !auxiliary.axes.empty();
    }
    for (Side& side : sides | std::views::reverse) {
        if (side.direction && std::exchange(is_taken[*side.direction], true)) {
            side.direction.reset();
        }
    }
    for (const bool is_spanned : {false, true}) {
        for (Side& side : sides | std::views::reverse) {
            const auto taken = static_cast<std::size_t>(std::ranges::count(is_taken, true));
            if (side.direction || side.is_spanned != is_spanned ||
                (is_spanned && taken >= sides.size())) {
                continue;
            }
            if (taken == 3) {
                throw MismatchError("it has more axes than its coordinates leave room for");
            }
            side.direction = std::ranges::find(is_taken, false) - is_taken.begin();
            is_taken[*side.direction] = true;
        }
    }
}

Column Placer::column_along(const Axis& axis, const Variable* list, std::size_t grid_axis) {
    std::optional<Ruler> ruler = axis.ruler.value_or(Ruler{});
    if (list != nullptr) {
        if (!rulers_.contains(list->path)) {
            rulers_.emplace(list->path, ruler_of(reader_, *list, even_enough));
        }
        ruler = rulers_.at(list->path);
    }
    Column column;
    if (ruler) {
        column.constant = ruler->origin;
        column.ramp = {grid_axis, ruler->spacing};
    } else {
        add_to(column, column_of(*list, {grid_axis}), list->unit_si);
    }
    return column;
}

std::optional<std::size_t> Placer::components_of(const Variable& variable) const {
    Placement unused;
    return find_components(variable, find_sides(variable, find_auxiliaries(variable, unused)));
}

Placement Placer::place(const Variable& variable) {
    if (!variable.grid_fault.empty()) {
        throw FormatError(variable.grid_fault);
    }
    if (!variable.geometry.empty() && variable.geometry != "cartesian") {
        throw MismatchError("its geometry is " + variable.geometry);
    }
    Placement placement{{1, 1, 1}, std::vector<Column>(3)};
    const std::vector<Auxiliary> auxiliaries = find_auxiliaries(variable, placement);

    std::vector<Side> sides = find_sides(variable, auxiliaries);
    placement.components = find_components(variable, sides);
    std::erase_if(sides, [&](const Side& side) { return side.axis == placement.components; });
    if (sides.size() > 3) {
        throw MismatchError("it has more than three axes");
    }
    if (sides.empty() || (sides.size() == 1 && !sides[0].direction && sides[0].list == nullptr &&
                          !sides[0].is_spanned && variable.geometry.empty())) {
        throw MismatchError("it has no coordinates, and no particles of its number have positions");
    }
    if (placement.on_cells && !std::ranges::all_of(sides, &Side::is_spanned)) {
        throw MismatchError("its coordinates are those of its cells' corners only along some axes");
    }
    direct(sides, auxiliaries);

    // If their order allows it, the axes take the places of Z, Y and X.
    const bool is_aligned = placement.coordinates.empty() &&
                            std::ranges::is_sorted(sides, std::greater(), &Side::direction);
    placement.is_scattered =
        sides.size() == 1 && placement.coordinates.size() > 1 && !placement.on_cells;
    placement.along.resize(variable.axes.size());
    for (std::size_t place = 3 - sides.size(); const Side& side : sides) {
        const std::size_t grid_axis = is_aligned ? 2 - *side.direction : place++;
        placement.along[side.axis] = grid_axis;
        placement.shape[grid_axis] = variable.shape[side.axis] + (placement.on_cells ? 1 : 0);
        if (side.direction) {
            const Variable* const list = placement.on_cells ? nullptr : side.list;
            placement.position[*side.direction] =
                column_along(variable.axes[side.axis], list, grid_axis);
            if (list != nullptr) {
                placement.coordinates.push_back(list->path);
            }
        }
    }
    for (const Auxiliary& auxiliary : auxiliaries) {
        if (std::ranges::count(sides, auxiliary.direction, &Side::direction) == 0) {
            std::vector<std::size_t> along = auxiliary.axes;
            for (std::size_t& axis : along) {
                axis = placement.along[axis];
            }
            const Variable& coordinate = *auxiliary.variable;
            Column& column = placement.position[*auxiliary.direction];
            add_to(column, column_of(coordinate, along), coordinate.unit_si);
            if (coordinate.shape.elements() == 1) {
                double place = 0;
                read_rows(reader_, {"", {column}}, {1, 1, 1}, 0, {&place, 1});
                column = {place};
            }
        }
    }
    return placement;
}

}  // namespace cistern::description

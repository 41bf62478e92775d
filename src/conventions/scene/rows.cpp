/// \file
/// Particles, and unstructured and adaptive meshes, as grids.
#include "conventions/description/attributes.hpp"
#include "conventions/scene/pool.hpp"

namespace cistern::description {
namespace {

/// Adds the variable `record` with two or three columns, or the `x`, `y` and `z` in that group, to
/// a position in the units of the grids.
void take_position(const std::string& record, std::uint64_t count, Pool& pool, Quantity& position) {
    position.columns.resize(3);
    if (const Variable* const table = pool.find(record);
        table != nullptr && table->shape.size() == 2) {
        const Quantity stored = pool.take_rows(*table);
        for (std::size_t index = 0; index < std::min<std::size_t>(3, stored.columns.size());
             ++index) {
            add_to(position.columns[index], stored.columns[index], table->unit_si);
        }
        return;
    }
    for (std::size_t index = 0; const char* const name : {"x", "y", "z"}) {
        const Variable* const list = pool.find(joined_path(record, name));
        if (list != nullptr && (list->constant || list->shape == Shape{count})) {
            add_to(position.columns[index], pool.take_rows(*list).columns[0], list->unit_si);
        }
        ++index;
    }
}

/// A field that is not in the pool has had its note.
void take_field(Pool& pool, const std::string& dataset, const std::string& name, bool on_cells,
                Grid& grid) {
    if (const Variable* const field = pool.find(dataset)) {
        Quantity& quantity = grid.quantities.emplace_back(pool.take_rows(*field));
        quantity.name = name;
        quantity.on_cells = on_cells;
    }
}

std::optional<Grid> take_unstructured(const Reader& reader, const std::string& group, Pool& pool) {
    const mesh::UnstructuredInfo info = mesh::describe_unstructured(reader, group);
    Grid grid{Grid::Kind::unstructured, group, {info.node_count}, {info.cell_count}};
    const std::string table = joined_path(group, "points");
    take_position(pool.find(table) != nullptr ? table : group, info.node_count, pool,
                  grid.position);
    if (grid.position.is_constant()) {
        pool.leave_out(group, "it has no points that can be shown");
        return std::nullopt;
    }
    for (const std::string& field : info.point_fields) {
        take_field(pool, field, field, false, grid);
    }
    for (const std::string& field : info.cell_fields) {
        take_field(pool, field, field, true, grid);
    }
    return grid;
}

std::optional<Grid> take_amr(const Reader& reader, const std::string& group, Pool& pool) {
    const mesh::AmrReader amr(reader, group);
    const mesh::AmrGrid& levels = amr.grid();
    std::vector<std::uint64_t> cells(levels.levels());
    for (const mesh::Patch& patch : amr.patches()) {
        cells[patch.level] += patch.box.shape.elements();
    }
    Grid grid{Grid::Kind::amr, group};
    for (std::size_t index = 0; index < cells.size(); ++index) {
        if (cells[index] == 0) {
            continue;
        }
        Grid level{Grid::Kind::level, joined_path(group, "level_" + std::to_string(index))};
        level.cell_shape = {cells[index]};
        level.position.columns.resize(3);
        const std::vector<double> spacing = levels.spacing_of(index);
        for (std::size_t axis = 0; axis < levels.axes(); ++axis) {
            const std::size_t direction = levels.axes() - 1 - axis;
            level.position.columns[direction] = {levels.origin[axis],
                                                 Ramp{2 - direction, spacing[axis]}};
        }
        for (const mesh::AmrField& field : amr.fields()) {
            take_field(pool, level.name + "/cell_data/" + field.name, field.name, true, level);
        }
        grid.parts.push_back(std::move(level));
    }
    for (const Shape& ratio : levels.ratios) {
        if (std::ranges::min(ratio) != std::ranges::max(ratio)) {
            pool.remark(group,
                        "is refined by other ratios along other axes, so VTK may hide the wrong "
                        "coarse cells");
        }
    }
    return grid.parts.empty() ? std::nullopt : std::optional(std::move(grid));
}

}  // namespace

std::optional<Grid> take_species(const Iteration& iteration, const Species& species, Pool& pool) {
    const std::string& group = species.path;
    Grid grid{Grid::Kind::particles,
              group.empty() ? "particles" : group,
              {species.count},
              {species.count}};
    take_position(species.position, species.count, pool, grid.position);
    take_position(joined_path(group, "positionOffset"), species.count, pool, grid.position);
    if (grid.position.is_constant()) {
        return std::nullopt;
    }
    const auto is_record = [&](const Variable& variable) {
        return std::ranges::any_of(variable.axes, [&](const Axis& axis) {
            return axis.kind == Axis::Kind::particle && axis.owner == group;
        });
    };
    for (const Variable& variable : variables_below(iteration.variables, group)) {
        if (pool.find(variable.path) != nullptr && is_record(variable)) {
            std::optional<Quantity> vector = variable.shape.size() == 1
                                                 ? pool.take_vector(variable, {0}, is_record)
                                                 : std::nullopt;
            Quantity& quantity =
                grid.quantities.emplace_back(vector ? *vector : pool.take_rows(variable));
            quantity.name.erase(0, group.empty() ? 0 : group.size() + 1);
        }
    }
    if (const std::string patches = joined_path(group, "particlePatches");
        iteration.groups.contains(patches)) {
        pool.leave_out(patches, "it describes regions, not particles");
    }
    return grid;
}

std::optional<Grid> take_mesh(const Reader& reader, const Iteration& iteration,
                              const mesh::Entry& mesh, Pool& pool) {
    std::optional<Grid> grid;
    pool.attempt(mesh.name, [&] {
        grid =
            (mesh.kind == mesh::Kind::amr ? take_amr : take_unstructured)(reader, mesh.name, pool);
    });
    if (!grid) {
        for (const Variable& part : variables_below(iteration.variables, mesh.name)) {
            pool.drop(part.path);
        }
    }
    return grid;
}

}  // namespace cistern::description

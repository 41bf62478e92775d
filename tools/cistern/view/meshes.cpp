#include "view/meshes.hpp"

#include "conventions/mesh/group.hpp"
#include "names.hpp"
#include "terminal.hpp"

#include <cistern/mesh.hpp>

namespace cistern::program {
namespace {

/// A field that is not in the pool has had its remark.
void take_field(Pool& pool, const std::string& dataset, const std::string& name, bool on_cells,
                Grid& grid) {
    if (pool.find(dataset) != nullptr) {
        Quantity& quantity = grid.quantities.emplace_back(pool.take_rows(dataset));
        quantity.name = name;
        quantity.on_cells = on_cells;
    }
}

std::optional<Grid> take_unstructured(const Reader& reader, const std::string& group, Pool& pool) {
    const mesh::UnstructuredInfo info = mesh::describe_unstructured(reader, group);
    if (pool.find(join(group, "points")) == nullptr) {
        return std::nullopt;
    }
    Grid grid{group, {info.node_count}, {}, pool.take_rows(join(group, "points")), {}};
    grid.kind = Grid::Kind::unstructured;
    grid.cell_count = info.cell_count;
    for (const char* const part : {"types", "offsets", "connectivity"}) {
        pool.drop(join(group, part));
    }
    for (const std::string& field : info.point_fields) {
        take_field(pool, field, field, false, grid);
    }
    for (const std::string& field : info.cell_fields) {
        take_field(pool, field, field, true, grid);
    }
    return grid;
}

/// Along Z, Y and X. VTK reads only cells with a volume, and hides no coarse cell under a single
/// layer of fine ones. So along an axis that the mesh lacks, each level is thicker than the last.
std::vector<Axis> axes_of(const mesh::AmrGrid& grid, std::size_t level) {
    const std::vector<double> spacing = grid.spacing_of(level);
    const double finest = grid.spacing_of(grid.levels() - 1).back();
    std::vector<Axis> axes(3 - grid.axes(), {"", 0, finest * static_cast<double>(level + 1)});
    for (std::size_t axis = 0; axis < grid.axes(); ++axis) {
        axes.push_back({"", grid.origin[axis], spacing[axis]});
    }
    return axes;
}

std::optional<Grid> take_amr(const Reader& reader, const std::string& group, Pool& pool,
                             Remarks& remarks) {
    const mesh::AmrReader amr(reader, group);
    std::vector<std::uint64_t> cells(amr.grid().levels());
    for (const mesh::Patch& patch : amr.patches()) {
        cells[patch.level] += patch.box.shape.elements();
    }
    Grid grid{group, {}, {}, {}, {}};
    grid.kind = Grid::Kind::amr;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        if (cells[index] == 0) {
            continue;  // ParaView fails on such a level. The pool has remarked on its datasets.
        }
        const std::string name = join(group, "level_" + std::to_string(index));
        Grid level{name, {cells[index]}, axes_of(amr.grid(), index), {}, {}};
        pool.drop(join(name, "boxes"));
        for (const mesh::AmrField& field : amr.fields()) {
            take_field(pool, join(name, "cell_data/" + field.name), field.name, true, level);
        }
        grid.levels.push_back(std::move(level));
    }
    if (amr.grid().axes() < 3 && grid.levels.size() > 1) {
        remarks.add(in_quotes(group) + " has fewer than three axes, so VTK keeps the coarse " +
                    "cells under its patches");
    }
    for (const Shape& ratio : amr.grid().ratios) {
        if (std::ranges::min(ratio) != std::ranges::max(ratio)) {
            remarks.add(in_quotes(group) + " is refined by other ratios along other axes, so " +
                        "VTK may hide the wrong coarse cells");
        }
    }
    return grid.levels.empty() ? std::nullopt : std::optional(std::move(grid));
}

}  // namespace

std::vector<Grid> take_meshes(const Reader& reader, const std::vector<std::string>& groups,
                              ViewFormat format, Pool& pool, Remarks& remarks) {
    std::vector<Grid> grids;
    for (const std::string& group : groups) {
        std::optional<std::string> kind;
        std::optional<Grid> grid;
        remarks.attempt(group, [&] {
            kind = mesh::text_attribute(reader, group, "mesh_type");
            if (kind == "unstructured") {
                grid = take_unstructured(reader, group, pool);
            } else if (kind == "amr" && format == ViewFormat::vtkhdf) {
                grid = take_amr(reader, group, pool, remarks);
            } else if (kind == "amr") {
                remarks.leave_out(group, "XDMF has no adaptive meshes; use `cistern vtkhdf`");
            }
        });
        if (grid) {
            grids.push_back(std::move(*grid));
        } else if (kind == "unstructured" || kind == "amr") {
            // Its tables of points or boxes must not pass for images.
            for (const std::string& name : pool.below(group)) {
                pool.drop(name);
            }
        }
    }
    return grids;
}

}  // namespace cistern::program

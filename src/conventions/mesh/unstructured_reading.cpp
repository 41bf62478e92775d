#include "base/row_ids.hpp"
#include "conventions/mesh/cells.hpp"
#include "conventions/mesh/group.hpp"

#include <numeric>

namespace cistern::mesh {
namespace {

using conventions::child;

/// A stored mesh, whose datasets' shapes fit together.
struct Stored {
    Stored(const Reader& file, std::string_view name) : reader(file), path(group_path(name)) {
        expect_group(reader, path, Kind::unstructured);
        axes = reader.attribute<std::size_t>(path, "axes");
        is_separate = !reader.contains(child(path, "points")) && reader.contains(child(path, "x"));
        const Shape points =
            is_separate ? shape_of_coordinates() : reader.shape(child(path, "points"));
        const Shape types = reader.info(child(path, "types")).shape;
        const Shape offsets = reader.info(child(path, "offsets")).shape;
        const Shape ids = reader.info(child(path, "connectivity")).shape;
        if (points.size() != 2 || points[1] != 3 || types.size() != 1 || ids.size() != 1 ||
            offsets != Shape{types[0] + 1} || axes < 1 || axes > 3) {
            throw_malformed(path, "it has ", axes, " axes, and the shapes of its points, types, ",
                            "offsets and connectivity are ", points, ", ", types, ", ", offsets,
                            " and ", ids);
        }
        node_count = points[0];
        cell_count = types[0];
        id_count = ids[0];
    }

    /// That which `points` would have.
    [[nodiscard]] Shape shape_of_coordinates() const {
        const Shape first = reader.shape(child(path, "x"));
        for (std::size_t axis = 0; axis < std::min(axes, axis_names.size()); ++axis) {
            if (const Shape shape = reader.shape(child(path, axis_names[axis]));
                shape.size() != 1 || shape != first) {
                throw_malformed(path, "its coordinates have the shapes ", first, " and ", shape);
            }
        }
        return {first.elements(), 3};
    }

    /// `axes` coordinates for each of the `count` nodes of a block.
    [[nodiscard]] std::vector<double> read_points(const Block& nodes, std::size_t count) const {
        std::vector<double> points(count * (is_separate ? axes : 3));
        if (is_separate) {
            for (std::size_t axis = 0; axis < axes; ++axis) {
                const MemberView<double> column{count > 0 ? &points[axis] : nullptr, count,
                                                axes * sizeof(double)};
                reader.read_into(child(path, axis_names[axis]), column, nodes);
            }
            return points;
        }
        reader.read_into(child(path, "points"), points, nodes.rows_of({3}));
        for (std::size_t index = 0; index < count * axes; ++index) {
            points[index] = points[index / axes * 3 + index % axes];
        }
        points.resize(count * axes);
        return points;
    }

    /// The node ids from `begin` to `end` of the connectivity.
    [[nodiscard]] Box ids_between(std::int64_t begin, std::int64_t end) const {
        if (begin < 0 || end < begin || std::cmp_greater(end, id_count)) {
            throw_malformed(path, "its offsets do not ascend within the ", id_count, " node ids");
        }
        return {{begin}, {end - begin}};
    }

    [[nodiscard]] std::vector<CellType> read_types(const Block& rows, std::size_t count) const {
        std::vector<CellType> types(count);
        reader.read_bytes(
            child(path, "types"),
            {type_of<std::uint8_t>(), reinterpret_cast<std::byte*>(types.data()), count}, rows);
        return types;
    }

    const Reader& reader;
    std::string path;
    std::size_t axes = 3;
    bool is_separate = false;  ///< It has a dataset for each axis.
    std::uint64_t node_count = 0;
    std::uint64_t cell_count = 0;
    std::uint64_t id_count = 0;
};

/// Finds the distinct nodes of the cells, and each one's index among them.
void number_nodes(Submesh& part) {
    const std::vector<std::int64_t>& connectivity = part.cells.connectivity;
    const detail::RowIds uses({connectivity.begin(), connectivity.end()}, true);
    uses.check(~std::uint64_t{0});
    part.local_connectivity.resize(uses.size());
    for (std::size_t use = 0; use < uses.size(); ++use) {
        const auto id = static_cast<std::int64_t>(uses.sorted()[use]);
        if (part.node_ids.empty() || part.node_ids.back() != id) {
            part.node_ids.push_back(id);
        }
        part.local_connectivity[uses.positions().empty() ? use : uses.positions()[use]] =
            std::ssize(part.node_ids) - 1;
    }
}

Submesh with_nodes(const Stored& mesh, Cells cells, Block cell_rows) {
    try {
        check_cells(cells, mesh.node_count);
    } catch (const UsageError& error) {
        throw_malformed(mesh.path, "among the cells that were read, ", error.what());
    }
    Submesh part{joined(), std::move(cell_rows), std::move(cells)};
    number_nodes(part);
    part.node_rows = indexed(mesh.node_count, part.node_ids).shared();
    part.axes = mesh.axes;
    part.points = mesh.read_points(part.node_rows, part.node_ids.size());
    return part;
}

}  // namespace

UnstructuredInfo describe_unstructured(const Reader& reader, std::string_view name) {
    const Stored mesh(reader, name);
    UnstructuredInfo info{mesh.node_count, mesh.cell_count, mesh.axes};
    for (std::string& dataset : reader.datasets()) {
        if (text_attribute(reader, dataset, "mesh") != mesh.path) {
            continue;
        }
        const std::optional<std::string> centering = text_attribute(reader, dataset, "centering");
        if (centering != "point" && centering != "cell") {
            continue;
        }
        const bool is_on_points = centering == "point";
        const std::uint64_t rows = is_on_points ? mesh.node_count : mesh.cell_count;
        const Shape shape = reader.info(dataset).shape;
        if (shape.empty() || shape.size() > 2 || shape[0] != rows) {
            throw_malformed(mesh.path, "expected ", rows, " rows in its ", *centering, " field ",
                            quote(dataset), ", found the shape ", shape);
        }
        (is_on_points ? info.point_fields : info.cell_fields).push_back(std::move(dataset));
    }
    return info;
}

Submesh read_share(const Reader& reader, std::string_view name) {
    const Stored mesh(reader, name);
    const Box share = reader.share(child(mesh.path, "types"));
    const std::uint64_t first = share.offset[0];
    const std::uint64_t count = share.shape[0];

    Cells cells{mesh.read_types(placed({mesh.cell_count}, {first}, {count}), count),
                reader.read<std::int64_t>(child(mesh.path, "offsets"), {{first}, {count + 1}})};
    const Box ids = mesh.ids_between(cells.offsets.front(), cells.offsets.back());
    cells.connectivity = reader.read<std::int64_t>(child(mesh.path, "connectivity"), ids);
    for (std::int64_t& offset : cells.offsets) {
        offset = static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) - ids.offset[0]);
    }
    std::vector<std::uint64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return with_nodes(mesh, std::move(cells), indexed(mesh.cell_count, numbers));
}

Submesh read_cells(const Reader& reader, std::string_view name,
                   std::span<const std::int64_t> cells) {
    const Stored mesh(reader, name);
    Block cell_rows = indexed(mesh.cell_count, cells);
    Cells chosen{mesh.read_types(cell_rows, cells.size())};

    std::vector<std::int64_t> rows;
    for (const std::int64_t cell : cells) {
        rows.insert(rows.end(), {cell, cell + 1});
    }
    std::vector<std::int64_t> ends(rows.size());
    reader.read_into(child(mesh.path, "offsets"), ends, indexed(mesh.cell_count + 1, rows));

    rows.clear();
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        const Box ids = mesh.ids_between(ends[2 * cell], ends[2 * cell + 1]);
        rows.resize(rows.size() + ids.shape[0]);
        std::iota(rows.begin() + chosen.offsets.back(), rows.end(), ends[2 * cell]);
        chosen.offsets.push_back(std::ssize(rows));
    }
    chosen.connectivity.resize(rows.size());
    reader.read_into(child(mesh.path, "connectivity"), chosen.connectivity,
                     indexed(mesh.id_count, rows));
    return with_nodes(mesh, std::move(chosen), std::move(cell_rows));
}

}  // namespace cistern::mesh

#include "base/layout/buffer.hpp"
#include "base/path.hpp"
#include "conventions/mesh/cells.hpp"
#include "conventions/mesh/group.hpp"

namespace cistern::mesh {
namespace {

using conventions::checked;
using conventions::child;

constexpr std::size_t stored_axes = 3;

/// The number of nodes in the whole mesh.
std::uint64_t node_count_of(const Block& nodes) {
    if (!nodes.spec().ids) {
        throw UsageError("expected the nodes as an indexed block");
    }
    if (!nodes.spec().id_axis.empty() && nodes.spec().id_axis[0] != 0) {
        throw UsageError("expected the ids of the nodes along axis 0");
    }
    nodes.spec().frame.validate("the number of nodes");
    return nodes.spec().frame[0];
}

Block with_components(const Block& nodes, std::uint64_t components) {
    (void)node_count_of(nodes);
    return nodes.rows_of(field_shape(0, components).size() == 1 ? Shape() : Shape{components});
}

void expect_real(const Buffer& points) {
    if (points.type.kind() != Type::Kind::floating_point) {
        throw UsageError(concat("expected floating-point coordinates, received ", points.type));
    }
}

/// VTK wants three coordinates, so fewer are copied and padded with zeros.
Payload with_three_axes(const Buffer& points, std::size_t nodes, std::size_t axes) {
    expect_real(points);
    if (axes < 1 || axes > stored_axes || points.count != nodes * axes) {
        throw UsageError(concat("expected 1 to 3 coordinates for each of ", nodes,
                                " nodes, received ", points.count, " for ", axes, " axes"));
    }
    if (axes == stored_axes) {
        return borrow(points);
    }
    if (points.data == nullptr && nodes > 0) {
        throw UsageError("expected coordinates, received a null pointer");
    }
    const std::size_t size = points.type.size();
    const Box given{{0, 0}, {nodes, axes}};
    const Payload array = layout::viewable_as(borrow(points), given.shape);
    std::vector<std::byte> bytes(nodes * stored_axes * size);
    layout::copy(array.buffer.data, layout::Elements(array.buffer).view_as(given.shape).value(),
                 bytes.data(), layout::View::dense({nodes, stored_axes}, size).part(given));
    return detail::own(points.type, std::move(bytes));
}

/// Queues a dataset for each axis. Readers would take `points` in their place, so that must go.
void put_coordinates(Writer& writer, const std::string& mesh, const Block& nodes,
                     const std::vector<Payload>& arrays, const DatasetOptions& options) {
    if (arrays.empty() || arrays.size() > stored_axes) {
        throw UsageError(concat("expected 1 to 3 arrays of coordinates, received ", arrays.size()));
    }
    writer.remove_if_present(child(mesh, "points"));
    for (std::size_t axis = 0; axis < stored_axes; ++axis) {
        const std::string path = child(mesh, axis_names[axis]);
        if (axis < arrays.size()) {
            expect_real(buffer_of(arrays[axis]));
            writer.put(path, arrays[axis], nodes.rows_of({}), options);
        } else {
            writer.remove_if_present(path);
        }
    }
}

void put_cells(Writer& writer, const std::string& mesh, const Cells& own, const Tally& cells,
               const Tally& ids, const DatasetOptions& options) {
    const std::size_t count = own.size();
    const Buffer types{type_of<std::uint8_t>(), std::as_bytes(std::span(own.types)).data(), count};
    writer.put(child(mesh, "types"), borrow(types), placed({cells.total}, {cells.before}, {count}),
               options);
    writer.put(child(mesh, "connectivity"), borrow(own.connectivity),
               placed({ids.total}, {ids.before}, {own.connectivity.size()}), options);

    // Each rank writes where its cells start, and the one with the last cell also its end.
    const bool has_last = count > 0 && cells.before + count == cells.total;
    std::vector<std::int64_t> offsets(own.offsets.begin(), own.offsets.end() - (has_last ? 0 : 1));
    for (std::int64_t& offset : offsets) {
        offset += static_cast<std::int64_t>(ids.before);
    }
    const Block place = placed({cells.total + 1}, {cells.before}, {offsets.size()});
    writer.put(child(mesh, "offsets"), std::move(offsets), place, options);
}

void mark_field(Writer& writer, std::string_view field, std::string_view mesh,
                std::string_view centering) {
    writer.set_attribute(field, "mesh", group_path(mesh));
    writer.set_attribute(field, "centering", centering);
}

}  // namespace

void Unstructured::announce_cells(Writer& writer, std::string_view path) const {
    if (!digest_) {
        check_cells(cells_, INT64_MAX);
        digest_ = detail::digest_of(cells_);
    }
    detail::announce_cells(writer, normal_path(path), group_path(name_), cells_.size(), *digest_);
}

void Unstructured::write_arrays(Writer& writer, std::optional<std::uint64_t> cells_from,
                                const std::vector<Payload>& arrays, std::optional<std::size_t> axes,
                                const DatasetOptions& options) const {
    std::string path;
    std::optional<Payload> points;
    checked(writer, name_, [&] {
        path = group_path(name_);
        check_cells(cells_, node_count_of(nodes_));
        digest_ = digest_ ? *digest_ : detail::digest_of(cells_);
        if (axes) {
            points = with_three_axes(buffer_of(arrays.front()), nodes_.spec().shape[0], *axes);
        }
    });
    const Tally cells = writer.tally(child(path, "types"), cells_.size());
    const Tally ids = writer.tally(child(path, "connectivity"), cells_.connectivity.size());
    cell_count_ = cells.total;

    checked(writer, name_, [&] {
        mark_group(writer, path, Kind::unstructured);
        writer.set_attribute(path, "axes", static_cast<std::int64_t>(axes.value_or(arrays.size())));
        if (points) {
            writer.put(child(path, "points"), std::move(*points), nodes_.rows_of({stored_axes}),
                       options);
        } else {
            put_coordinates(writer, path, nodes_, arrays, options);
        }
        announce_cells(writer, path);
        if (cells_from) {
            for (const char* const list : {"types", "offsets", "connectivity"}) {
                writer.reuse(child(path, list), *cells_from);
            }
        } else {
            // The other options suit only the coordinates.
            put_cells(writer, path, cells_, cells, ids, {.compression = options.compression});
        }
    });
    writer.flush();
}

void Unstructured::put_point_field(Writer& writer, std::string_view field, Payload data,
                                   std::uint64_t components, const DatasetOptions& options) const {
    checked(writer, field, [&] {
        writer.put(field, std::move(data), with_components(nodes_, components), options);
        mark_field(writer, field, name_, "point");
        detail::announce_nodes(writer, normal_path(field), group_path(name_));
    });
}

void Unstructured::put_cell_field(Writer& writer, std::string_view field, Payload data,
                                  std::uint64_t components, const DatasetOptions& options) const {
    checked(writer, field, [&] {
        DatasetOptions fixed = options;
        fixed.resizable = false;
        if (cell_count_) {  // Then it is an error if some rank leaves its cells out.
            writer.declare(field, buffer_of(data).type, field_shape(*cell_count_, components),
                           fixed);
        }
        writer.put(field, std::move(data), joined(field_shape(cells_.size(), components)), fixed);
        mark_field(writer, field, name_, "cell");
        announce_cells(writer, field);
    });
}

}  // namespace cistern::mesh

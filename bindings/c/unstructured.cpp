#include "meshes.hpp"

using namespace cistern;
using namespace cistern::c;

struct cistern_mesh {
    mesh::Unstructured part;
};

struct cistern_submesh {
    mesh::Submesh part;
};

namespace {

const char* name_of(const cistern_mesh* mesh) {
    return mesh != nullptr ? mesh->part.name().c_str() : nullptr;
}

bool is_on_points(int where) {
    if (where != CISTERN_POINTS && where != CISTERN_CELLS) {
        refuse("where", "CISTERN_POINTS or CISTERN_CELLS", where);
    }
    return where == CISTERN_POINTS;
}

mesh::Cells cells_from(std::size_t count, const std::uint8_t* types, const std::int64_t* offsets,
                       const std::int64_t* connectivity) {
    mesh::Cells cells;
    for (const std::uint8_t type : array(types, count, "types")) {
        cells.types.push_back(static_cast<mesh::CellType>(type));
    }
    if (count > 0) {
        cells.offsets = vector_of(offsets, count + 1, "offsets");
        cells.connectivity = vector_of(
            connectivity, not_negative(cells.offsets.back(), "the last offset"), "connectivity");
    }
    return cells;
}

mesh::UnstructuredInfo describe(const cistern_reader* reader, const char* name) {
    return mesh::describe_unstructured(reader_from(reader), text(name, "name"));
}

}  // namespace

int cistern_mesh_create(const char* name, const cistern_block* nodes, size_t cells,
                        const uint8_t* types, const int64_t* offsets, const int64_t* connectivity,
                        cistern_mesh** mesh) {
    return create(mesh, "mesh", [&] {
        return mesh::Unstructured(text(name, "name"), block_from(&required(nodes, "nodes")),
                                  cells_from(cells, types, offsets, connectivity));
    });
}

int cistern_mesh_free(cistern_mesh* mesh) { return release(mesh, "mesh"); }

int cistern_write_mesh(cistern_writer* step, const cistern_mesh* mesh, const cistern_type* type,
                       const void* points, size_t count, int axes, const char* options) {
    return collectively(step, {"mesh", name_of(mesh)}, [&](Step& self) {
        required(mesh, "mesh")
            .part.write(self.writer(), buffer_from(type, points, count), not_negative(axes, "axes"),
                        self.options(options));
    });
}

int cistern_write_moved_mesh(cistern_writer* step, const cistern_mesh* mesh, int64_t cells_from,
                             const cistern_type* type, const void* points, size_t count, int axes,
                             const char* options) {
    return collectively(step, {"mesh", name_of(mesh)}, [&](Step& self) {
        required(mesh, "mesh")
            .part.write_moved(self.writer(), not_negative(cells_from, "cells_from"),
                              buffer_from(type, points, count), not_negative(axes, "axes"),
                              self.options(options));
    });
}

int cistern_write_mesh_xyz(cistern_writer* step, const cistern_mesh* mesh, int64_t cells_from,
                           const cistern_type* const* types, const void* const* coordinates,
                           size_t count, int axes, const char* options) {
    return collectively(step, {"mesh", name_of(mesh)}, [&](Step& self) {
        if (axes < 1 || axes > 3) {
            refuse("axes", "1 to 3", axes);
        }
        const auto size = static_cast<std::size_t>(axes);
        std::vector<Payload> arrays;
        arrays.reserve(size);
        for (std::size_t axis = 0; axis < size; ++axis) {
            arrays.push_back(
                borrow(buffer_from(array(types, size, "types")[axis],
                                   array(coordinates, size, "coordinates")[axis], count)));
        }
        const mesh::Unstructured& part = required(mesh, "mesh").part;
        if (cells_from == CISTERN_NEW_CELLS) {
            part.write(self.writer(), arrays, self.options(options));
        } else {
            part.write_moved(self.writer(), not_negative(cells_from, "cells_from"), arrays,
                             self.options(options));
        }
    });
}

int cistern_put_mesh_field(cistern_writer* step, const cistern_mesh* mesh, int where,
                           const char* field, const cistern_type* type, const void* data,
                           size_t count, int64_t components, const char* options, int keep) {
    return locally(step, {"field", field}, [&](Step& self) {
        const auto put = is_on_points(where) ? &mesh::Unstructured::put_point_field
                                             : &mesh::Unstructured::put_cell_field;
        (required(mesh, "mesh").part.*put)(
            self.writer(), text(field, "field"), payload_from(type, data, count, keep),
            not_negative(components, "components"), self.options(options));
    });
}

int cistern_meshes(const cistern_reader* reader, char*** names, size_t* count) {
    return list_meshes(reader, mesh::Kind::unstructured, names, count);
}

int cistern_mesh_size(const cistern_reader* reader, const char* name, int64_t* nodes,
                      int64_t* cells, int* axes) {
    return guarded([&] {
        const mesh::UnstructuredInfo info = describe(reader, name);
        required(nodes, "nodes") = to_signed(info.node_count);
        required(cells, "cells") = to_signed(info.cell_count);
        required(axes, "axes") = static_cast<int>(info.axes);
    });
}

int cistern_mesh_fields(const cistern_reader* reader, const char* name, int where, char*** fields,
                        size_t* count) {
    return create_list(fields, count, [&] {
        const mesh::UnstructuredInfo info = describe(reader, name);
        return is_on_points(where) ? info.point_fields : info.cell_fields;
    });
}

int cistern_read_mesh_share(const cistern_reader* reader, const char* name,
                            cistern_submesh** submesh) {
    return create(submesh, "submesh",
                  [&] { return mesh::read_share(reader_from(reader), text(name, "name")); });
}

int cistern_read_mesh_cells(const cistern_reader* reader, const char* name, size_t count,
                            const int64_t* cells, cistern_submesh** submesh) {
    return create(submesh, "submesh", [&] {
        return mesh::read_cells(reader_from(reader), text(name, "name"),
                                array(cells, count, "cells"));
    });
}

int cistern_submesh_free(cistern_submesh* submesh) { return release(submesh, "submesh"); }

int cistern_submesh_nodes(const cistern_submesh* submesh, size_t* count, const int64_t** ids,
                          int* axes, const double** points) {
    return guarded([&] {
        const mesh::Submesh& part = required(submesh, "submesh").part;
        required(count, "count") = part.node_ids.size();
        required(ids, "ids") = part.node_ids.data();
        required(axes, "axes") = static_cast<int>(part.axes);
        required(points, "points") = part.points.data();
    });
}

int cistern_submesh_cells(const cistern_submesh* submesh, size_t* count, const uint8_t** types,
                          const int64_t** offsets, const int64_t** connectivity,
                          const int64_t** local_connectivity) {
    return guarded([&] {
        const mesh::Submesh& part = required(submesh, "submesh").part;
        required(count, "count") = part.cells.size();
        required(types, "types") = reinterpret_cast<const std::uint8_t*>(part.cells.types.data());
        required(offsets, "offsets") = part.cells.offsets.data();
        required(connectivity, "connectivity") = part.cells.connectivity.data();
        required(local_connectivity, "local_connectivity") = part.local_connectivity.data();
    });
}

int cistern_submesh_rows(const cistern_submesh* submesh, int where, int64_t components,
                         cistern_block** block) {
    return create_block(block, [&] {
        const mesh::Submesh& part = required(submesh, "submesh").part;
        const Block& rows = is_on_points(where) ? part.node_rows : part.cell_rows;
        return components == 1 ? rows : rows.rows_of({components});
    });
}

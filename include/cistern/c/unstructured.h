/// \file
/// Unstructured meshes: points, cells of mixed types, and values on either.
///
/// Nodes have global ids from 0. Cells follow each other in rank order. Calls that take a writer
/// treat bad arguments as those of c/writer.h do.
#ifndef CISTERN_C_UNSTRUCTURED_H
#define CISTERN_C_UNSTRUCTURED_H

#include <cistern/c/reader.h>
#include <cistern/c/writer.h>

#ifdef __cplusplus
extern "C" {
#endif

/// VTK's numbers, and its order of a cell's nodes. Its other types may be given by number, all but
/// the polyhedron.
enum {
    CISTERN_CELL_VERTEX = 1,
    CISTERN_CELL_LINE = 3,
    CISTERN_CELL_TRIANGLE = 5,
    CISTERN_CELL_POLYGON = 7,
    CISTERN_CELL_QUAD = 9,
    CISTERN_CELL_TETRA = 10,
    CISTERN_CELL_HEXAHEDRON = 12,
    CISTERN_CELL_WEDGE = 13,
    CISTERN_CELL_PYRAMID = 14
};

/// What a field has values for.
enum { CISTERN_POINTS = 1, CISTERN_CELLS = 2 };

/// One rank's part of a mesh. Keep it for as long as the partition lasts, since it holds the route
/// of its nodes.
typedef struct cistern_mesh cistern_mesh;

/// Local. `name` is the mesh's group, and `nodes` an indexed block of this rank's nodes. Cell `i`
/// has the nodes from `connectivity[offsets[i]]` up to, but without, `connectivity[offsets[i +
/// 1]]`. Without cells, all three arrays may be null.
int cistern_mesh_create(const char* name, const cistern_block* nodes, size_t cells,
                        const uint8_t* types, const int64_t* offsets, const int64_t* connectivity,
                        cistern_mesh** mesh);
int cistern_mesh_free(cistern_mesh* mesh);

/// Collective. Writes the cells, and `axes` coordinates for each of this rank's nodes, x first.
/// Later iterations may use `cistern_reuse` on the group instead.
int cistern_write_mesh(cistern_writer* step, const cistern_mesh* mesh, const cistern_type* type,
                       const void* points, size_t count, int axes, const char* options);

/// Collective. The same for a mesh that has moved: it reuses the cells of the earlier iteration
/// `cells_from`. The commit fails unless those are the ranks' cells, one after the other.
int cistern_write_moved_mesh(cistern_writer* step, const cistern_mesh* mesh, int64_t cells_from,
                             const cistern_type* type, const void* points, size_t count, int axes,
                             const char* options);

enum { CISTERN_NEW_CELLS = -1 };

/// Collective. Either of these with an array of `count` coordinates, and its type, for each of
/// `axes`. They are stored without a copy. `cells_from` is an iteration, or `CISTERN_NEW_CELLS`.
int cistern_write_mesh_xyz(cistern_writer* step, const cistern_mesh* mesh, int64_t cells_from,
                           const cistern_type* const* types, const void* const* coordinates,
                           size_t count, int axes, const char* options);

/// Local. Queues the dataset `field`, with `components` values for each of this rank's nodes or
/// cells. To allow reuse of the mesh, give it a name outside the mesh's group.
int cistern_put_mesh_field(cistern_writer* step, const cistern_mesh* mesh, int where,
                           const char* field, const cistern_type* type, const void* data,
                           size_t count, int64_t components, const char* options, int keep);

/// Local, like all calls below. The unstructured meshes of an iteration, sorted.
int cistern_meshes(const cistern_reader* reader, char*** names, size_t* count);

int cistern_mesh_size(const cistern_reader* reader, const char* name, int64_t* nodes,
                      int64_t* cells, int* axes);

/// The datasets that are its fields on points or on cells, sorted.
int cistern_mesh_fields(const cistern_reader* reader, const char* name, int where, char*** fields,
                        size_t* count);

/// Some cells of a stored mesh, with just their nodes. The arrays that it gives last as long as it
/// does, and one without elements may be null.
typedef struct cistern_submesh cistern_submesh;

/// This rank's even, contiguous part of the cells; without MPI, all of them.
int cistern_read_mesh_share(const cistern_reader* reader, const char* name,
                            cistern_submesh** submesh);
/// The cells with these numbers, in this order.
int cistern_read_mesh_cells(const cistern_reader* reader, const char* name, size_t count,
                            const int64_t* cells, cistern_submesh** submesh);
int cistern_submesh_free(cistern_submesh* submesh);

/// Its nodes' global ids, ascending, and `axes` coordinates for each.
int cistern_submesh_nodes(const cistern_submesh* submesh, size_t* count, const int64_t** ids,
                          int* axes, const double** points);

/// Its cells, as for `cistern_mesh_create`. `local_connectivity` has each node's index in `ids` in
/// place of its global id.
int cistern_submesh_cells(const cistern_submesh* submesh, size_t* count, const uint8_t** types,
                          const int64_t** offsets, const int64_t** connectivity,
                          const int64_t** local_connectivity);

/// A new block with which `cistern_read` reads a field on its points or cells.
int cistern_submesh_rows(const cistern_submesh* submesh, int where, int64_t components,
                         cistern_block** block);

#ifdef __cplusplus
}
#endif

#endif

// Unstructured and adaptive meshes: written, and read as for a restart.

#include "check.h"

/// A strip along x, in which node `i` is at (i / 2, i % 2). Each rank has a quad and a triangle.
static void write_strip(cistern_writer* step) {
    const int64_t first = 2 * (int64_t)rank;
    const int64_t ids[] = {first + 3, first + 2, first + 1, first};
    double points[4][2];
    for (int i = 0; i < 4; ++i) {
        points[i][0] = (double)(ids[i] >> 1);
        points[i][1] = (double)(ids[i] & 1);
    }
    cistern_block* nodes = NULL;
    cistern_mesh* mesh = NULL;
    OK(cistern_indexed(2 * ranks + 2, 4, ids, 0, NULL, &nodes));
    OK(cistern_block_share(nodes));
    OK(cistern_mesh_create(
        "strip", nodes, 2, (const uint8_t[]){CISTERN_CELL_QUAD, CISTERN_CELL_TRIANGLE},
        INTS(0, 4, 7), INTS(first, first + 2, first + 3, first + 1, first, first + 1, first + 2),
        &mesh));
    OK(cistern_block_free(nodes));
    OK(cistern_write_mesh(step, mesh, CISTERN_FLOAT64, points, 8, 2, NULL));
    OK(cistern_put_mesh_field(step, mesh, CISTERN_POINTS, "id", CISTERN_INT64, ids, 4, 1, NULL,
                              CISTERN_COPY));
    OK(cistern_put_mesh_field(step, mesh, CISTERN_CELLS, "flux", CISTERN_INT64,
                              INTS(rank, 1, 2, rank, 4, 5), 6, 3, NULL, CISTERN_COPY));
    OK(cistern_mesh_free(mesh));
}

static void read_field(const cistern_reader* reader, const cistern_submesh* part, int where,
                       const char* name, int64_t components, int64_t* values, size_t count) {
    cistern_block* rows = NULL;
    OK(cistern_submesh_rows(part, where, components, &rows));
    OK(cistern_read(reader, name, CISTERN_INT64, values, count, rows));
    OK(cistern_block_free(rows));
}

static void read_strip(const cistern_reader* reader) {
    char** names = NULL;
    size_t count = 0;
    int64_t values[6];
    int axes = 0;
    OK(cistern_meshes(reader, &names, &count));
    CHECK(list_was(names, count, "strip"));
    OK(cistern_mesh_fields(reader, "strip", CISTERN_CELLS, &names, &count));
    CHECK(list_was(names, count, "flux"));
    OK(cistern_mesh_size(reader, "strip", &values[0], &values[1], &axes));
    CHECK(HAS_INTS(values, 2 * ranks + 2, 2 * ranks) && axes == 2);

    cistern_submesh* part = NULL;
    const int64_t first = 2 * (int64_t)rank;
    OK(cistern_read_mesh_share(reader, "strip", &part));
    read_field(reader, part, CISTERN_POINTS, "id", 1, values, 4);
    CHECK(HAS_INTS(values, first, first + 1, first + 2, first + 3));
    read_field(reader, part, CISTERN_CELLS, "flux", 3, values, 6);
    CHECK(HAS_INTS(values, rank, 1, 2, rank, 4, 5));
    OK(cistern_submesh_free(part));

    const int64_t *ids = NULL, *offsets = NULL, *global = NULL, *local = NULL;
    const double* points = NULL;
    const uint8_t* types = NULL;
    OK(cistern_read_mesh_cells(reader, "strip", 1, INTS(first + 1), &part));
    OK(cistern_submesh_nodes(part, &count, &ids, &axes, &points));
    CHECK(count == 3 && axes == 2 && ids[2] == first + 2 && points[4] == rank + 1);
    OK(cistern_submesh_cells(part, &count, &types, &offsets, &global, &local));
    CHECK(count == 1 && types[0] == CISTERN_CELL_TRIANGLE && HAS_INTS(offsets, 0, 3) &&
          HAS_INTS(global, first, first + 1, first + 2) && HAS_INTS(local, 0, 1, 2));
    OK(cistern_submesh_free(part));
}

/// Each rank has a patch of 1 x 3 cells on level 1, and one of 2 x 3 on level 0.
static void write_hierarchy(cistern_writer* step) {
    int32_t cells[20];
    for (int i = 0; i < 20; ++i) {
        cells[i] = 100 * rank + i;
    }
    cistern_amr_writer* amr = NULL;
    OK(cistern_amr_begin(step, "amr", 2, REALS(-1, 5), REALS(0.5, 2), "m", 2, INTS(2, 4), 2,
                         (const int[]){1, 0}, INTS(4 * rank, 1, 2 * rank, 0), INTS(1, 3, 2, 3),
                         &amr));
    OK(cistern_amr_put(amr, "rho", CISTERN_INT32, (const void* const[]){cells, cells},
                       (const size_t[]){15, 20}, INTS(1, 1), 1, "kg", NULL, CISTERN_BORROW));

    const cistern_type* types[] = {NULL, CISTERN_INT32};
    OK(cistern_type_strided(CISTERN_INT32, 3, INTS(1, 3, 2), INTS(0, 4, 12), &types[0]));
    OK(cistern_amr_put_typed(amr, "v", types, (const void* const[]){cells, cells},
                             (const size_t[]){6, 12}, NULL, 2, NULL, NULL, CISTERN_BORROW));
    OK(cistern_type_free(types[0]));
    OK(cistern_amr_writer_free(amr));
    OK(cistern_flush(step));
}

static void read_grid(const cistern_amr_reader* amr) {
    size_t patches = 0;
    size_t fields = 0;
    int axes = 0;
    int levels = 0;
    OK(cistern_amr_size(amr, &axes, &levels, &patches, &fields));
    CHECK(axes == 2 && levels == 2 && patches == 2 * (size_t)ranks && fields == 2);

    double origin[2];
    double spacing[2];
    int64_t numbers[2];
    const char* name = "";
    const char* unit = "";
    const cistern_type* type = NULL;
    OK(cistern_amr_level(amr, 1, origin, spacing, numbers, &unit));
    CHECK(origin[1] == 5 && spacing[0] == 0.25 && spacing[1] == 0.5 && HAS_INTS(numbers, 2, 4) &&
          strcmp(unit, "m") == 0);
    FAILS(cistern_amr_level(amr, 2, origin, spacing, numbers, &unit), CISTERN_ERROR_USAGE, "level");
    OK(cistern_amr_field(amr, 0, &name, &type, numbers, &unit));
    CHECK(strcmp(name, "rho") == 0 && type == CISTERN_INT32 && numbers[0] == 1 &&
          strcmp(unit, "kg") == 0);
}

static void read_hierarchy(const cistern_reader* reader) {
    char** names = NULL;
    size_t count = 0;
    cistern_amr_reader* amr = NULL;
    OK(cistern_amr_hierarchies(reader, &names, &count));
    CHECK(list_was(names, count, "amr"));
    FAILS(cistern_amr_open(reader, "strip", &amr), CISTERN_ERROR_MISMATCH, "strip");
    OK(cistern_amr_open(reader, "amr", &amr));
    read_grid(amr);

    int64_t* patches = NULL;
    OK(cistern_amr_share(amr, &patches, &count));
    CHECK(count == 2 && HAS_INTS(patches, rank, ranks + rank));
    OK(cistern_free(patches));
    OK(cistern_amr_meeting_box(amr, 1, INTS(4 * rank, 2), INTS(1, 9), &patches, &count));
    CHECK(count == 1 && patches[0] == ranks + rank);
    OK(cistern_free(patches));
    OK(cistern_amr_meeting_region(amr, REALS(-0.4, 5), REALS(-0.3, 9), &patches, &count));
    CHECK(count == 1 && patches[0] == 0);
    OK(cistern_free(patches));

    int level = 0;
    int64_t offset[2];
    int64_t shape[2];
    int64_t cells[5] = {-1, -1, -1, -1, -1};
    OK(cistern_amr_patch(amr, ranks + rank, &level, offset, shape));
    CHECK(level == 1 && HAS_INTS(offset, 4 * rank, 1) && HAS_INTS(shape, 1, 3));
    FAILS(cistern_amr_patch(amr, 2 * ranks, &level, offset, shape), CISTERN_ERROR_USAGE, "patch");
    OK(cistern_amr_read(amr, "rho", ranks, CISTERN_INT64, cells, 5, INTS(0, 1)));
    CHECK(HAS_INTS(cells, -1, 6, 7, 8, -1));
    OK(cistern_amr_reader_free(amr));
}

/// Each rank has one node, at (rank, iteration), and a vertex on it.
static void move_vertices(void) {
    cistern_collector* out = open_empty("moving", CISTERN_CREATE, NULL);
    cistern_block* nodes = NULL;
    cistern_mesh* mesh = NULL;
    OK(cistern_indexed(ranks, 1, INTS(rank), 0, NULL, &nodes));
    OK(cistern_mesh_create("m", nodes, 1, (const uint8_t[]){CISTERN_CELL_VERTEX}, INTS(0, 1),
                           INTS(rank), &mesh));
    for (int iteration = 0; iteration < 3; ++iteration) {
        const double xy[] = {rank, iteration};
        const cistern_type* const types[] = {CISTERN_FLOAT64, CISTERN_FLOAT64};
        const void* const coordinates[] = {&xy[0], &xy[1]};
        cistern_writer* step = begin(out, iteration);
        if (iteration < 2) {
            OK(cistern_write_mesh_xyz(step, mesh, iteration == 0 ? CISTERN_NEW_CELLS : 0, types,
                                      coordinates, 1, 2, NULL));
        } else {
            OK(cistern_write_moved_mesh(step, mesh, 1, CISTERN_FLOAT64, xy, 2, 2, NULL));
        }
        OK(cistern_commit(step));

        cistern_reader* reader = NULL;
        cistern_submesh* part = NULL;
        const int64_t* ids = NULL;
        const double* points = NULL;
        size_t count = 0;
        int axes = 0;
        OK(cistern_open_iteration(out, iteration, &reader));
        OK(cistern_read_mesh_share(reader, "m", &part));
        OK(cistern_submesh_nodes(part, &count, &ids, &axes, &points));
        CHECK(count == 1 && axes == 2 && points[0] == rank && points[1] == iteration);
        OK(cistern_submesh_free(part));
        OK(cistern_reader_free(reader));
    }
    FAILS(cistern_remove_iteration(out, 0), CISTERN_ERROR_USAGE, "reuse");
    OK(cistern_mesh_free(mesh));
    OK(cistern_block_free(nodes));
    OK(cistern_close(out));
}

void test_meshes(void) {
    move_vertices();

    cistern_collector* out = open_empty("meshes", CISTERN_CREATE, NULL);
    cistern_writer* step = begin(out, 1);
    write_strip(step);
    write_hierarchy(step);
    OK(cistern_commit(step));

    cistern_reader* reader = NULL;
    OK(cistern_open_iteration(out, 1, &reader));
    read_strip(reader);
    read_hierarchy(reader);
    OK(cistern_reader_free(reader));
    OK(cistern_close(out));
}

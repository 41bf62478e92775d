// Every placement, with shapes that are unequal on every axis. A cell's value is its place.

#include "check.h"

enum { NZ = 2, NY = 3, NX = 5, CELLS = NZ * NY * NX, PADDED = (NZ + 2) * (NY + 2) * (NX + 2) };

static double value_at(int z, int y, int x) { return 10000.0 * z + 100.0 * y + x; }

/// Tile `tile` along y, with a layer of ghost cells that hold -1.
static void fill_padded(double cells[NZ + 2][NY + 2][NX + 2], int tile) {
    for (int i = 0; i < PADDED; ++i) {
        const int z = i / ((NY + 2) * (NX + 2));
        const int y = i / (NX + 2) % (NY + 2);
        const int x = i % (NX + 2);
        const int is_ghost = z % (NZ + 1) == 0 || y % (NY + 1) == 0 || x % (NX + 1) == 0;
        cells[z][y][x] = is_ghost ? -1 : value_at(z - 1, tile * NY + y - 1, x - 1);
    }
}

static void inside_ghosts(cistern_block* block) {
    OK(cistern_block_within(block, 3, INTS(NZ + 2, NY + 2, NX + 2), INTS(1, 1, 1), NULL));
}

static void write_tiles(cistern_writer* step) {
    double cells[NZ + 2][NY + 2][NX + 2];
    cistern_block* block = NULL;
    fill_padded(cells, rank);
    OK(cistern_tiled(3, INTS(1, ranks, 1), INTS(NZ, NY, NX), &block));

    const cistern_type* mirrored = NULL;
    const int64_t strides[] = {sizeof cells[0], sizeof cells[0][0], -(int64_t)sizeof(double)};
    OK(cistern_type_strided(CISTERN_FLOAT64, 3, INTS(NZ, NY, NX), strides, &mirrored));
    OK(cistern_write(step, "mirrored", mirrored, &cells[1][1][NX], CELLS, block, NULL));
    OK(cistern_put(step, "mirrored_copy", mirrored, &cells[1][1][NX], CELLS, block,
                   "{\"compression\": \"gzip\", \"store_as\": \"float32\"}", CISTERN_COPY));
    OK(cistern_type_free(mirrored));

    inside_ghosts(block);
    OK(cistern_write(step, "tiled", CISTERN_FLOAT64, cells, PADDED, block,
                     "chunks = [1, 2, 4]\ndimensions = ['z', 'y', 'x']"));
    OK(cistern_write_slice(step, "slice", CISTERN_FLOAT64, cells, PADDED, block, 2,
                           (const int[]){0, 2}, INTS(1, 3), NULL));
    OK(cistern_write_coarsened(step, "coarse", CISTERN_FLOAT64, cells, PADDED, block, 3,
                               INTS(2, 1, 5), NULL));

    fill_padded(cells, ranks - 1 - rank);
    OK(cistern_block_at(block, 3, INTS(0, ranks - 1 - rank, 0)));
    OK(cistern_write(step, "tiled_at", CISTERN_FLOAT64, cells, PADDED, block, NULL));
    OK(cistern_block_free(block));

    OK(cistern_placed(3, INTS(NZ + 1, NY * ranks, NX), INTS(0, NY * (ranks - 1 - rank), 0),
                      INTS(NZ, NY, NX), &block));
    inside_ghosts(block);
    OK(cistern_write(step, "placed", CISTERN_FLOAT64, cells, PADDED, block, "fill = -7"));
    OK(cistern_block_free(block));
}

static void write_rows(cistern_writer* step) {
    int32_t numbers[12];
    cistern_block* block = NULL;
    for (int i = 0; i < 12; ++i) {
        numbers[i] = 100 * rank + i;
    }
    OK(cistern_write(step, "uneven", CISTERN_INT32, rank > 0 ? numbers : NULL, (size_t)rank, NULL,
                     NULL));
    OK(cistern_joined(2, INTS(2, 3), &block));
    OK(cistern_put_components(step, 2, TEXTS("leading/a", "leading/b"), CISTERN_LEADING,
                              CISTERN_INT32, numbers, 12, block, NULL, CISTERN_BORROW));
    OK(cistern_put_components(step, 2, TEXTS("trailing/a", "trailing/b"), CISTERN_TRAILING,
                              CISTERN_INT32, numbers, 12, block, NULL, CISTERN_COPY));
    OK(cistern_block_within(block, 2, INTS(2, 6), INTS(0, 1), INTS(1, 2)));
    OK(cistern_put(step, "odd", CISTERN_INT32, numbers, 12, block, NULL, CISTERN_BORROW));
    OK(cistern_block_flatten(block));
    OK(cistern_put(step, "odd_flat", CISTERN_INT32, numbers, 12, block, NULL, CISTERN_BORROW));
    OK(cistern_block_free(block));
    OK(cistern_flush(step));

    OK(cistern_scalar(&block));
    OK(cistern_put(step, "scalar", CISTERN_INT32, &numbers[7], rank == 0, block, NULL,
                   CISTERN_COPY));
    OK(cistern_block_free(block));
    numbers[7] = -1;

    // Row 0 comes from all ranks, and the others in falling order.
    cistern_block* triples = NULL;
    OK(cistern_indexed(ranks + 1, 2, INTS(ranks - rank, 0), 0, NULL, &block));
    OK(cistern_block_share(block));
    OK(cistern_rows_of(block, 1, INTS(3), &triples));
    OK(cistern_write(step, "indexed", CISTERN_INT32, numbers, 2, block, NULL));
    OK(cistern_write(step, "indexed_rows", CISTERN_INT32, numbers, 6, triples, NULL));
    OK(cistern_block_free(triples));
    OK(cistern_block_free(block));
}

static void read_tiles(const cistern_reader* reader) {
    double expected[NZ + 2][NY + 2][NX + 2];
    double cells[NZ + 2][NY + 2][NX + 2];
    int64_t offset[CISTERN_MAX_AXES];
    int64_t shape[CISTERN_MAX_AXES];
    int axes = 0;
    cistern_block* block = NULL;
    OK(cistern_dataset_shape(reader, "tiled", &axes, shape));
    CHECK(axes == 3 && HAS_INTS(shape, NZ, NY * ranks, NX));
    OK(cistern_share(reader, "tiled", 2, INTS(1, 0), offset, shape));
    CHECK(HAS_INTS(offset, 0, NY * rank, 0) && HAS_INTS(shape, NZ, NY, NX));

    fill_padded(expected, rank);
    fill_padded(cells, 99);
    OK(cistern_placed(3, INTS(NZ, NY * ranks, NX), offset, shape, &block));
    inside_ghosts(block);
    OK(cistern_read(reader, "tiled", CISTERN_FLOAT64, cells, PADDED, block));
    CHECK(memcmp((const char*)cells, (const char*)expected, sizeof cells) == 0);
    OK(cistern_block_free(block));

    const cistern_type* transposed = NULL;
    int32_t columns[NX][NY][NZ];
    const int64_t strides[] = {sizeof(int32_t), sizeof columns[0][0], sizeof columns[0]};
    OK(cistern_type_strided(CISTERN_INT32, 3, shape, strides, &transposed));
    OK(cistern_read_box(reader, "tiled", transposed, columns, CELLS, 3, offset, shape));
    CHECK(columns[4][2][1] == value_at(1, NY * rank + 2, 4));
    CHECK(columns[3][1][0] == value_at(0, NY * rank + 1, 3));
    OK(cistern_type_free(transposed));

    char** names = NULL;
    size_t count = 0;
    int64_t bytes = 0;
    OK(cistern_dataset_dimensions(reader, "tiled", &names, &count));
    CHECK(list_was(names, count, "z y x"));
    OK(cistern_dataset_storage(reader, "tiled", &axes, shape, &bytes));
    CHECK(axes == 3 && HAS_INTS(shape, 1, 2, 4) && bytes >= 8 * CELLS * ranks);
}

static void read_rows(cistern_collector* out, const cistern_reader* reader) {
    int64_t offset[2];
    int64_t shape[2];
    OK(cistern_share(reader, "odd", 0, NULL, offset, shape));
    CHECK(HAS_INTS(offset, 2 * rank, 0) && HAS_INTS(shape, 2, 3));

    int64_t* boxes = NULL;
    size_t count = 0;
    OK(cistern_dataset_blocks(reader, "odd", &boxes, &count));
    CHECK(count == 1 && HAS_INTS(boxes, 0, 0, 2 * ranks, 3));
    OK(cistern_free(boxes));

    int64_t rows[6] = {0};
    cistern_block* block = NULL;
    OK(cistern_indexed(ranks + 1, 2, INTS(0, ranks - rank), 1, INTS(3), &block));
    OK(cistern_read_together(out, reader, "indexed_rows", CISTERN_INT64, rows, 6, block));
    CHECK(HAS_INTS(rows, 3, 4, 5, 100 * rank, 100 * rank + 1, 100 * rank + 2));
    OK(cistern_block_free(block));
    OK(cistern_read(reader, "scalar", CISTERN_INT64, rows, 1, NULL));
    CHECK(rows[0] == 7);
}

/// Two levels of one column for each rank, and faces of which neighbours have one in common.
static void test_along_and_shared(cistern_collector* out) {
    cistern_block* column = NULL;
    cistern_block* faces = NULL;
    OK(cistern_indexed(ranks, 1, INTS(ranks - 1 - rank), 1, INTS(2), &column));
    OK(cistern_block_along(column, 1));
    OK(cistern_placed(1, INTS(ranks + 1), INTS(rank), INTS(2), &faces));
    OK(cistern_block_share(faces));
    cistern_writer* step = begin(out, 2);
    OK(cistern_write(step, "u", CISTERN_INT64, INTS(rank, 10 + rank), 2, column, NULL));
    OK(cistern_write(step, "faces", CISTERN_INT64, INTS(-1, rank), 2, faces, NULL));
    OK(cistern_commit(step));

    cistern_reader* reader = NULL;
    int64_t values[8] = {0};
    OK(cistern_open_iteration(out, 2, &reader));
    OK(cistern_read(reader, "u", CISTERN_INT64, values, 2 * (size_t)ranks, NULL));
    CHECK(values[0] == ranks - 1 && values[2 * ranks - 1] == 10);
    OK(cistern_read(reader, "u", CISTERN_INT64, values, 2, column));
    CHECK(HAS_INTS(values, rank, 10 + rank));
    OK(cistern_read(reader, "faces", CISTERN_INT64, values, 2, faces));
    CHECK(HAS_INTS(values, rank - 1, rank));
    OK(cistern_reader_free(reader));
    OK(cistern_block_free(column));
    OK(cistern_block_free(faces));
}

void test_placements(void) {
    cistern_collector* out = open_empty("placements", CISTERN_CREATE, NULL);
    cistern_writer* step = begin(out, 1);
    write_tiles(step);
    write_rows(step);
    OK(cistern_commit(step));

    cistern_reader* reader = NULL;
    OK(cistern_open_iteration(out, 1, &reader));
    read_tiles(reader);
    read_rows(out, reader);
    OK(cistern_reader_free(reader));
    test_along_and_shared(out);
    OK(cistern_close(out));
}

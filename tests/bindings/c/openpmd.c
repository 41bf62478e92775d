#include "check.h"

static const double powers[7] = {1, 2, 3, 4, 5, 6, 7};

static void write_meshes(cistern_writer* step) {
    cistern_openpmd_grid* grid = NULL;
    cistern_block* block = NULL;
    OK(cistern_openpmd_grid_create(2, TEXTS("y", "x"), REALS(0.5, 2), REALS(-1, 3), REALS(0, 0.5),
                                   1e-6, CISTERN_GEOMETRY_CARTESIAN, NULL, &grid));
    OK(cistern_joined(2, INTS(1, 5), &block));
    OK(cistern_openpmd_put_mesh(step, "E/x", CISTERN_FLOAT64, REALS(rank, 1, 2, 3, 4), 5, block,
                                grid, powers, 10, 0.25, NULL, CISTERN_COPY));
    OK(cistern_openpmd_put_constant_mesh(step, "E/y", CISTERN_FLOAT64, REALS(8), 2, INTS(ranks, 5),
                                         grid, powers, 20, 0.25));
    OK(cistern_block_free(block));
    OK(cistern_openpmd_grid_free(grid));
}

/// Each rank has 3 particles between x = rank and x = rank + 1, in two patches.
static void write_species(cistern_writer* step) {
    cistern_species* ions = NULL;
    OK(cistern_species_begin(step, "ions", 3, 1e-3, &ions));
    OK(cistern_species_put_position(ions, "x", CISTERN_FLOAT64,
                                    REALS(rank + 0.25, rank + 0.5, rank + 0.75), 3, NULL,
                                    CISTERN_COPY));
    OK(cistern_species_put_position(ions, "y", CISTERN_FLOAT64, REALS(7, 7, 7), 3, NULL,
                                    CISTERN_COPY));
    OK(cistern_species_put(ions, "id", CISTERN_INT64, INTS(3 * rank, 3 * rank + 1, 3 * rank + 2), 3,
                           NULL, 1, 0, NULL, CISTERN_COPY));
    OK(cistern_species_put_constant(ions, "mass", CISTERN_FLOAT64, REALS(4), powers, 2, 0));
    OK(cistern_species_write_patches(ions, 2, INTS(1, 2), 2, TEXTS("x", "y"),
                                     REALS(rank, 6, rank + 0.5, 6),
                                     REALS(rank + 0.5, 8, rank + 1, 8)));
    OK(cistern_species_free(ions));
}

static void read_components(const cistern_reader* reader) {
    char* path = NULL;
    int is_constant = 0;
    int axes = 0;
    int64_t shape[CISTERN_MAX_AXES];
    double numbers[9];
    OK(cistern_openpmd_find(reader, NULL, "E/x", &path, &is_constant, &axes, shape));
    CHECK(!is_constant && axes == 2 && HAS_INTS(shape, ranks, 5));
    OK(cistern_read_box(reader, path, CISTERN_FLOAT64, numbers, 1, 2, INTS(rank, 0), INTS(1, 1)));
    CHECK(numbers[0] == rank);
    OK(cistern_free(path));

    OK(cistern_openpmd_find(reader, "ions", "mass", &path, &is_constant, &axes, shape));
    OK(cistern_read_attribute(reader, path, "value", CISTERN_FLOAT64, numbers, 1));
    CHECK(is_constant && axes == 1 && shape[0] == 3 * ranks && numbers[0] == 4);
    OK(cistern_free(path));

    OK(cistern_openpmd_quantity(reader, NULL, "E/y", numbers, &numbers[7], &numbers[8]));
    CHECK(numbers[0] == 1 && numbers[6] == 7 && numbers[7] == 20 && numbers[8] == 0.25);

    int64_t* ranges = NULL;
    size_t count = 0;
    OK(cistern_openpmd_rows_near(reader, "ions", 1, TEXTS("x"), REALS(rank + 0.6),
                                 REALS(rank + 0.7), &ranges, &count));
    CHECK(count == 1 && HAS_INTS(ranges, 3 * rank + 1, 2));
    OK(cistern_free(ranges));
}

void test_openpmd(void) {
    cistern_collector* out = open_empty("openpmd", CISTERN_CREATE, NULL);
    cistern_writer* step = begin(out, 1);
    OK(cistern_openpmd_describe(step, 1.5, 0.5, 1e-9, "A. Author", NULL, NULL));
    write_meshes(step);
    write_species(step);
    OK(cistern_commit(step));

    cistern_reader* reader = NULL;
    OK(cistern_open_iteration(out, 1, &reader));
    read_components(reader);
    OK(cistern_reader_free(reader));
    OK(cistern_close(out));
}

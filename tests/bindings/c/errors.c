// A mistake on the last rank alone gives the same error on all, and leaves no iteration.

#include "check.h"

/// `bad` on the last rank, and `good` on the others.
#define LAST(bad, good) (rank == ranks - 1 ? (bad) : (good))
#define REFUSED(call, text) FAILS_EVERYWHERE(call, CISTERN_ERROR_USAGE, text)

/// In an iteration of its own, a collective call is refused.
#define REFUSED_NOW(call, text)               \
    do {                                      \
        cistern_writer* step = begin(out, 1); \
        REFUSED(call, text);                  \
        REFUSED(cistern_commit(step), text);  \
    } while (0)

/// A local call on the last rank succeeds, and the commit is refused.
#define REFUSED_LATER(call, text)             \
    do {                                      \
        cistern_writer* step = begin(out, 1); \
        OK(LAST(call, CISTERN_OK));           \
        REFUSED(cistern_commit(step), text);  \
    } while (0)

static const double x[6] = {1, 2, 3, 4, 5, 6};
static const cistern_type* const real = CISTERN_FLOAT64;

static void test_opening(void) {
    cistern_collector* out = NULL;
    cistern_clock* clock = NULL;
    MPI_Comm world = MPI_COMM_WORLD;
    REFUSED(cistern_open(world, LAST(NULL, "e"), CISTERN_CREATE, NULL, &out), "name is a null");
    REFUSED(cistern_open(world, "e", LAST(4, CISTERN_CREATE), NULL, &out), "access");
    REFUSED(cistern_open(world, "e", CISTERN_CREATE, LAST("engine = 3", ""), &out), "engine");
    REFUSED(cistern_open(world, "e", CISTERN_CREATE, NULL, LAST(NULL, &out)), "collector is");
    REFUSED(cistern_clock_open(world, LAST("clock.every = 'x'", ""), &clock), "every");
    FAILS(cistern_open(world, "e", CISTERN_CREATE, "@nil", &out), CISTERN_ERROR_NOT_FOUND, "nil");
    FAILS(cistern_open(MPI_COMM_NULL, "e", 0, NULL, &out), CISTERN_ERROR_USAGE, "MPI_COMM_NULL");
    CHECK(out == NULL && clock == NULL);
}

static void test_own_errors(cistern_collector* out) {
    OK(cistern_together(out, CISTERN_OK));
    OK(cistern_together_on_f(MPI_Comm_c2f(MPI_COMM_WORLD), CISTERN_OK));
    for (int code = CISTERN_ERROR_USAGE; code <= CISTERN_ERROR_CHANGED; ++code) {
        FAILS_EVERYWHERE(cistern_together(out, LAST(cistern_fail(code, "100% %s"), 0)), code,
                         ": 100% %s");
    }
    FAILS_EVERYWHERE(cistern_together_on(MPI_COMM_WORLD, LAST(99, 0)), CISTERN_ERROR_PEER, "99");
    FAILS(cistern_fail(CISTERN_ERROR_IO, NULL), CISTERN_ERROR_USAGE, "message is a null");
    CHECK(cistern_error_rank() == CISTERN_NONE);
}

static void test_collector(cistern_collector* out) {
    cistern_writer* step = NULL;
    cistern_reader* reader = NULL;
    int64_t* ids = NULL;
    int64_t id = 0;
    size_t count = 0;
    REFUSED(cistern_begin(out, LAST(-1, 1), &step), "iteration: expected 0 or more, received -1");
    REFUSED(cistern_begin(out, 1, LAST(NULL, &step)), "null");
    REFUSED(cistern_open_iteration(out, 1, LAST(NULL, &reader)), "null");
    REFUSED(cistern_iterations(out, &ids, LAST(NULL, &count)), "count");
    REFUSED(cistern_latest(out, LAST(NULL, &id)), "iteration");
    REFUSED(cistern_wait_for_next(out, LAST(-2, 1), 0, &id), "after");
    REFUSED(cistern_remove_iteration(out, LAST(-1, 1)), "iteration");
    REFUSED(cistern_remove_after(out, LAST(-1, 1)), "iteration");
    FAILS(cistern_restore(out, NULL, NULL, &id), CISTERN_ERROR_USAGE, "load");
    FAILS(cistern_open_iteration(out, 7, &reader), CISTERN_ERROR_NOT_FOUND, "7");
    CHECK(step == NULL && reader == NULL && ids == NULL);
}

static void test_writing(cistern_collector* out) {
    int64_t sum = 0;
    REFUSED_NOW(cistern_write(step, LAST(NULL, "x"), real, x, 6, NULL, NULL), "name is a null");
    REFUSED_NOW(cistern_write(step, "x", LAST(NULL, real), x, 6, NULL, NULL), "\"x\": type is");
    REFUSED_NOW(cistern_write(step, "x", LAST(CISTERN_PREDEFINED_TYPE(20), real), x, 6, NULL, NULL),
                "type");
    REFUSED_NOW(cistern_write(step, "x", real, LAST(NULL, x), 6, NULL, NULL), "null pointer");
    REFUSED_NOW(cistern_write(step, "x", real, x, LAST((size_t)-1, 6), NULL, NULL), "\"x\"");
    REFUSED_NOW(cistern_write(step, "x", real, x, 6, NULL, LAST("chunks = [", "")), "\"x\"");
    REFUSED_NOW(cistern_tally(step, "n", LAST(-1, 1), &sum, &sum, &sum), "value");
    REFUSED_NOW(cistern_tally(step, "n", 1, &sum, LAST(NULL, &sum), &sum), "total");
    REFUSED_NOW(cistern_write_slice(step, "x", real, x, 6, NULL, 1, (const int[]){0},
                                    INTS(LAST(-1, 0)), NULL),
                "cut_indices");
    REFUSED_NOW(cistern_write_coarsened(step, "x", real, x, 6, NULL, 1, LAST(NULL, INTS(2)), NULL),
                "factors");

    REFUSED_LATER(cistern_put(step, "x", real, x, 6, NULL, NULL, 0), "keep");
    REFUSED_LATER(cistern_put(step, "x", real, NULL, 6, NULL, NULL, CISTERN_COPY), "null pointer");
    REFUSED_LATER(cistern_put_strings(step, "x", TEXTS("a", NULL), 2, NULL, NULL), "strings[1]");
    REFUSED_LATER(cistern_put_strings(step, "x", TEXTS("a"), (size_t)-1, NULL, NULL), "memory");
    REFUSED_LATER(cistern_put_components(step, 1, TEXTS("a"), 0, real, x, 6, NULL, NULL, 1),
                  "order");
    REFUSED_LATER(cistern_declare(step, "x", real, 33, INTS(1), NULL), "0 to 32");
    REFUSED_LATER(cistern_resize(step, "x", 1, NULL), "shape is a null");
    REFUSED_LATER(cistern_remove(step, NULL), "path");
    REFUSED_LATER(cistern_reuse(step, "x", -1), "iteration");
    REFUSED_LATER(cistern_reject(step, "no good"), ": no good");
    REFUSED_LATER(cistern_set_attribute(step, NULL, "a", real, x), "path is a null");
    REFUSED_LATER(cistern_set_attribute(step, "", "a", real, NULL), "null pointer");
    REFUSED_LATER(cistern_set_array_attribute(step, "", "a", real, x, 1, INTS(-1)), "-1");
    REFUSED_LATER(cistern_set_string_attribute(step, CISTERN_FILE, "a", NULL), "text is a null");

    cistern_writer* step = begin(out, 1);
    FAILS_EVERYWHERE(cistern_write(step, "x", real, x, 6, NULL, LAST("@nil", "")),
                     CISTERN_ERROR_NOT_FOUND, "nil");
    OK(cistern_abandon(step));
}

static void test_blocks_and_types(cistern_collector* out) {
    // A block that has failed must not pass for a null one, which would be written.
    cistern_block* block = NULL;
    CHECK(cistern_joined(2, LAST(NULL, INTS(2, 3)), &block) == LAST(CISTERN_ERROR_USAGE, 0));
    REFUSED_NOW(cistern_write(step, "x", real, x, 6, block, NULL), "shape is a null");
    OK(cistern_block_free(block));

    OK(cistern_joined(2, INTS(2, 3), &block));
    REFUSED_NOW(cistern_write(step, "x", real, x, LAST(5, 6), block, NULL), "expected 6");
    CHECK(cistern_block_within(block, LAST(-1, 2), INTS(2, 3), INTS(0, 0), NULL) == LAST(1, 0));
    REFUSED_NOW(cistern_write(step, "x", real, x, 6, block, NULL), "axes");
    OK(cistern_block_free(block));

    OK(cistern_indexed(ranks, 1, INTS(LAST(-1, rank)), 0, NULL, &block));
    REFUSED_NOW(cistern_write(step, "x", real, x, 1, block, NULL), "-1");
    OK(cistern_block_free(block));

    const cistern_type* strided = NULL;
    const cistern_type* other = real;
    OK(cistern_type_strided(real, 1, INTS(3), INTS(16), &strided));
    REFUSED_NOW(cistern_write(step, "x", strided, x, LAST(6, 3), NULL, NULL), "\"x\"");
    REFUSED_LATER(cistern_set_attribute(step, "", "a", strided, x), "\"a\"");
    FAILS(cistern_type_array(strided, 1, INTS(2), &other), CISTERN_ERROR_USAGE, "strided");
    FAILS(cistern_type_strided(real, 1, INTS(-3), INTS(8), &other), CISTERN_ERROR_USAGE, "-3");
    FAILS(cistern_type_compound(4, 1, TEXTS("a"), (const size_t[]){0}, &real, &other),
          CISTERN_ERROR_USAGE, "\"a\"");
    CHECK(other == NULL);
    OK(cistern_type_free(strided));
}

static void test_conventions(cistern_collector* out) {
    cistern_amr_writer* amr = NULL;
    cistern_species* species = NULL;
    cistern_block* nodes = NULL;
    cistern_mesh* mesh = NULL;
    OK(cistern_indexed(ranks, 1, INTS(rank), 0, NULL, &nodes));
    OK(cistern_mesh_create("m", nodes, 0, NULL, NULL, NULL, &mesh));
    REFUSED_NOW(cistern_write_mesh(step, LAST(NULL, mesh), real, x, 3, 3, NULL), "mesh is a null");
    REFUSED_LATER(cistern_put_mesh_field(step, mesh, 0, "f", real, x, 1, 1, NULL, 1), "where");
    OK(cistern_mesh_free(mesh));
    OK(cistern_block_free(nodes));

    REFUSED_NOW(
        cistern_amr_begin(step, "a", 1, x, LAST(NULL, x), NULL, 1, NULL, 0, NULL, NULL, NULL, &amr),
        "spacing");
    REFUSED_NOW(cistern_species_begin(step, "s", 1, 1, LAST(NULL, &species)), "species is a null");
    REFUSED_LATER(cistern_openpmd_put_mesh(step, "m", real, x, 6, NULL, NULL, NULL, 1, 0, NULL, 1),
                  "grid is a null");
    CHECK(amr == NULL && species == NULL);

    cistern_writer* step = begin(out, 1);
    OK(cistern_amr_begin(step, "a", 1, x, x, NULL, 1, NULL, 1, (const int[]){0}, INTS(rank),
                         INTS(1), &amr));
    OK(cistern_amr_put(amr, "f", LAST(NULL, real), (const void* const[]){x}, (const size_t[]){1},
                       NULL, 1, NULL, NULL, CISTERN_COPY));
    REFUSED(cistern_commit(step), "type is a null");
    OK(cistern_amr_writer_free(amr));

    step = begin(out, 1);
    OK(cistern_species_begin(step, "s", 1, 1, &species));
    REFUSED(cistern_species_write_patches(species, 1, INTS(1), 1, TEXTS("x"), x, LAST(NULL, x + 1)),
            "end is a null");
    OK(cistern_species_free(species));
    OK(cistern_abandon(step));
}

/// It also shows that the collector is still usable.
static void test_reading(cistern_collector* out) {
    cistern_writer* step = begin(out, 2);
    OK(cistern_write(step, "x", real, x, 6, NULL, NULL));
    OK(cistern_commit(step));

    cistern_reader* reader = NULL;
    cistern_block* row = NULL;
    double value = 0;
    OK(cistern_open_iteration(out, 2, &reader));
    OK(cistern_indexed(6 * ranks, 1, INTS(0), 0, NULL, &row));
    REFUSED(cistern_read_together(out, LAST(NULL, reader), "x", real, &value, 1, row), "reader");
    REFUSED(cistern_read_together(out, reader, "x", real, &value, 1, LAST(NULL, row)), "block");
    REFUSED(cistern_read_together(out, reader, "x", real, LAST(NULL, &value), 1, row), "null");
    FAILS(cistern_read(reader, "x", real, &value, 1, NULL), CISTERN_ERROR_USAGE, "received 1");
    FAILS(cistern_read_box(reader, "x", real, &value, 1, 1, INTS(-1), INTS(1)), CISTERN_ERROR_USAGE,
          "-1");
    OK(cistern_block_free(row));
    OK(cistern_reader_free(reader));
}

void test_errors(void) {
    test_opening();
    cistern_collector* out = open_empty("errors", CISTERN_CREATE, NULL);
    test_own_errors(out);
    test_collector(out);
    test_writing(out);
    test_blocks_and_types(out);
    test_conventions(out);
    test_reading(out);
    OK(cistern_close(out));
}

// Handles that outlive what they came from, and ranks that give up.

#include "check.h"

static void test_outliving_the_collector(void) {
    cistern_collector* out = open_empty("outlived", CISTERN_CREATE, NULL);
    cistern_writer* step = begin(out, 1);
    cistern_species* species = NULL;
    cistern_reader* reader = NULL;
    OK(cistern_species_begin(step, "s", 1, 1, &species));
    OK(cistern_put(step, "x", CISTERN_INT32, &ranks, 1, NULL, NULL, CISTERN_COPY));
    OK(cistern_commit_async(step));
    OK(cistern_open_iteration(out, 1, &reader));
    step = begin(out, 2);
    OK(cistern_close(out));

    int value = 0;
    OK(cistern_read_box(reader, "x", CISTERN_INT32, &value, 1, 1, INTS(0), INTS(1)));
    CHECK(value == ranks);
    FAILS(cistern_species_put_position(species, "x", CISTERN_FLOAT64, REALS(1), 1, NULL,
                                       CISTERN_COPY),
          CISTERN_ERROR_USAGE, "committed");
    CHECK(cistern_write(step, "x", CISTERN_INT32, &value, 1, NULL, NULL) != CISTERN_OK);
    CHECK(cistern_commit(step) != CISTERN_OK);
    OK(cistern_species_free(species));
    OK(cistern_reader_free(reader));
}

static void test_giving_up(void) {
    const int gives_up = rank == ranks - 1;
    cistern_collector* out = open_empty("abandoned", CISTERN_CREATE, NULL);
    cistern_writer* step = begin(out, 1);
    if (gives_up) {
        OK(cistern_abandon(step));
    } else {
        FAILS(cistern_commit(step), CISTERN_ERROR_PEER, "abandoned");
        CHECK(cistern_error_rank() == ranks - 1);
    }

    step = begin(out, 2);
    if (gives_up) {
        OK(cistern_abandon_collector(out));
    } else {
        FAILS(cistern_flush(step), CISTERN_ERROR_PEER, "");
        const int status =
            cistern_close(out);  // It may be the first to learn that the rank has left.
        CHECK(status == CISTERN_OK || status == CISTERN_ERROR_PEER);
    }
    OK(cistern_abandon(step));
}

void test_lifetimes(void) {
    test_outliving_the_collector();
    test_giving_up();
}

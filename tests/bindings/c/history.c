// The time of an iteration, and a history that a second job continues.

#include "check.h"

static void run(int first, int last) {
    cistern_collector* out = open_empty("timed", CISTERN_CREATE, NULL);
    cistern_history* energy = NULL;
    OK(cistern_open_history(out, "energy", &energy));
    for (int id = first; id <= last; ++id) {
        OK(cistern_history_add(energy, id, 2, TEXTS("time", "job"), REALS(0.5 * id, first)));
    }
    OK(cistern_history_add(energy, 0, 2, TEXTS("time", NULL), REALS(0, 0)));
    FAILS(cistern_wait(out), CISTERN_ERROR_USAGE, "columns[1] is a null pointer");

    cistern_writer* step = begin(out, last);
    OK(cistern_set_time(step, 0.5 * last, first == 0 ? NULL : "s"));
    OK(cistern_commit(step));
    OK(cistern_close(out));
    FAILS(cistern_history_add(energy, 9, 0, NULL, NULL), CISTERN_ERROR_USAGE, "closed");
    OK(cistern_history_free(energy));
}

void test_history(void) {
    run(0, 4);
    run(2, 3);

    cistern_reader* reader = NULL;
    double values[4] = {0};
    OK(cistern_open_file("timed.energy.h5", &reader));
    OK(cistern_read(reader, "job", CISTERN_FLOAT64, values, 4, NULL));
    CHECK(values[1] == 0 && values[2] == 2 && values[3] == 2);
    OK(cistern_reader_free(reader));

    char* units = NULL;
    OK(cistern_open_file("timed_3.h5", &reader));
    OK(cistern_read_attribute(reader, "data/3", "time", CISTERN_FLOAT64, values, 1));
    OK(cistern_read_string_attribute(reader, "data/3", "time_units", &units));
    CHECK(values[0] == 1.5 && units != NULL && strcmp(units, "s") == 0);
    OK(cistern_free(units));
    OK(cistern_reader_free(reader));
}

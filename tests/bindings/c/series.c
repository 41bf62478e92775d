// Several iterations: changing, reusing, removing and restoring them; statistics and the clock.

#include "check.h"

#include <signal.h>

static void count_warning(const char* message, void* count) {
    *(int*)count += strstr(message, "compresion") != NULL;
}

static void test_changes(void) {
    cistern_collector* out = open_empty("changes", CISTERN_READ_WRITE, NULL);
    cistern_writer* step = begin(out, 1);
    OK(cistern_declare(step, "grown", CISTERN_INT16, 2, INTS(2, 3), "resizable = true\nfill = 9"));
    OK(cistern_write(step, "kept", CISTERN_INT32, &rank, 1, NULL, NULL));
    OK(cistern_write(step, "gone", CISTERN_INT32, &rank, 1, NULL, NULL));
    OK(cistern_set_string_attribute(step, "kept", "gone", "soon"));
    OK(cistern_set_string_attribute(step, CISTERN_FILE, "gone", "soon"));
    OK(cistern_commit(step));

    step = begin(out, 1);
    OK(cistern_resize(step, "grown", 2, INTS(4, 5)));
    OK(cistern_remove(step, "gone"));
    OK(cistern_remove_if_present(step, "never"));
    OK(cistern_remove_attribute(step, "kept", "gone"));
    OK(cistern_remove_attribute(step, CISTERN_FILE, "gone"));
    OK(cistern_commit(step));

    int64_t sums[3];
    step = begin(out, 2);
    OK(cistern_reuse(step, "kept", 1));
    OK(cistern_tally(step, "sum", rank + 1, &sums[0], &sums[1], &sums[2]));
    CHECK(HAS_INTS(sums, rank * (rank + 1) / 2, ranks * (ranks + 1) / 2, ranks));
    OK(cistern_commit(step));
    OK(cistern_close(out));
}

/// Many small datasets with one text of options, whose unknown key shows how often it is parsed.
static void test_many_in_background(void) {
    enum { DATASETS = 1000, COUNT = 50 };
    static const double zeros[COUNT];
    int warnings = 0;
    cistern_collector* out = open_empty("many", CISTERN_CREATE, "compression = 'gzip'");
    int64_t figures[3];
    FAILS(cistern_stats(out, &figures[0], &figures[1], &figures[2]), CISTERN_ERROR_USAGE, "before");
    OK(cistern_set_warning_handler(count_warning, &warnings));
    cistern_writer* step = begin(out, 1);
    for (int i = 0; i < DATASETS; ++i) {
        char name[16];
        snprintf(name, sizeof name, "d%d", i);
        OK(cistern_put(step, name, CISTERN_FLOAT64, zeros, COUNT, NULL, "compresion = 'lz4'",
                       CISTERN_BORROW));
    }
    OK(cistern_commit_async(step));
    OK(cistern_wait(out));
    OK(cistern_set_warning_handler(NULL, NULL));
    CHECK(warnings == 1);

    double seconds = -1;
    double slowest = -1;
    int who = -1;
    OK(cistern_stats(out, &figures[0], &figures[1], &figures[2]));
    CHECK(figures[0] == 8 * COUNT * DATASETS * ranks && figures[1] < figures[0] && figures[2] == 1);
    OK(cistern_phase_time(out, CISTERN_PHASE_PUBLISH, &seconds, &slowest, &who));
    CHECK(seconds >= 0 && slowest > 0 && who >= 0 && who < ranks);
    FAILS(cistern_phase_time(out, 6, &seconds, &slowest, &who), CISTERN_ERROR_USAGE, "phase");
    OK(cistern_close(out));
}

typedef struct {
    int64_t value;
    int64_t newest_good;
    int status;  ///< Of the last rank, for a newer one.
} State;

static int load(const cistern_reader* reader, void* context) {
    State* state = context;
    const int status = cistern_read_attribute(reader, "", "n", CISTERN_INT64, &state->value, 1);
    if (status == CISTERN_OK && state->value > state->newest_good && rank == ranks - 1) {
        return state->status == CISTERN_ERROR_FORMAT ? cistern_fail(state->status, "implausible")
                                                     : state->status;
    }
    return status;
}

static int load_missing(const cistern_reader* reader, void* number) {
    return rank == ranks - 1 ? cistern_read(reader, "nil", CISTERN_INT64, number, 1, NULL) : 0;
}

static void test_restart(void) {
    cistern_collector* out = open_empty("restart", CISTERN_CREATE, NULL);
    State state = {0, 40, -3};
    int64_t id = 0;
    OK(cistern_restore(out, load, &state, &id));
    CHECK(id == CISTERN_NONE);
    for (int64_t n = 10; n <= 50; n += 10) {
        cistern_writer* step = begin(out, n);
        OK(cistern_set_attribute(step, "", "n", CISTERN_INT64, &n));
        OK(cistern_commit(step));
    }
    FAILS_EVERYWHERE(cistern_restore(out, load, &state, &id), CISTERN_ERROR_PEER, "status -3");
    FAILS_EVERYWHERE(cistern_restore(out, load_missing, &id, &id), CISTERN_ERROR_NOT_FOUND, "nil");
    for (state.status = CISTERN_ERROR_UNSUPPORTED; state.status <= CISTERN_ERROR_CHANGED;
         ++state.status) {
        FAILS_EVERYWHERE(cistern_restore(out, load, &state, &id), state.status, "status");
    }
    state.status = CISTERN_ERROR_FORMAT;
    OK(cistern_restore(out, load, &state, &id));
    CHECK(id == 40 && state.value == 40);

    int64_t* ids = NULL;
    size_t count = 0;
    OK(cistern_remove_after(out, 30));
    OK(cistern_remove_iteration(out, 20));
    OK(cistern_iterations(out, &ids, &count));
    CHECK(count == 2 && HAS_INTS(ids, 10, 30));
    OK(cistern_free(ids));
    OK(cistern_wait_for_next(out, CISTERN_NONE, 0, &id));
    CHECK(id == 10);
    OK(cistern_wait_for_next(out, 30, 0.01, &id));
    CHECK(id == CISTERN_NONE);
    OK(cistern_close(out));
}

static void test_clock(void) {
    cistern_clock* clock = NULL;
    int write = -1;
    int stop = -1;
    OK(cistern_clock_open_f(MPI_Comm_c2f(MPI_COMM_WORLD),
                            "[clock]\nevery = '1d'\nsignals = ['TERM']", &clock));
    OK(cistern_clock_poll(clock, &write, &stop));
    CHECK(write == 0 && stop == 0);
    if (clock != NULL && rank == ranks - 1) {
        raise(SIGTERM);
    }
    OK(cistern_clock_poll(clock, &write, &stop));
    CHECK(write == 1 && stop == 1);
    OK(cistern_clock_free(clock));
}

/// Only rank 0 reads a file of options, so the others' need not exist.
static void test_options_file_and_hints(void) {
    if (rank == 0) {
        FILE* file = fopen("options.toml", "w");
        CHECK(file != NULL && fputs("engine = 'mpio'\nchunks = [1]\n", file) >= 0 &&
              fclose(file) == 0);
    }
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "access_style", "write_once");
    const MPI_Fint fortran_info = MPI_Info_c2f(info);
    const char* options = rank == 0 ? "@options.toml" : "@elsewhere.toml";
    cistern_collector* outs[2];
    OK(cistern_open_with_info(MPI_COMM_WORLD, "hints", CISTERN_CREATE, options, info, &outs[0]));
    OK(cistern_open_f(MPI_Comm_c2f(MPI_COMM_WORLD), "hints", CISTERN_APPEND, options, &fortran_info,
                      &outs[1]));
    MPI_Info_free(&info);
    for (int i = 0; i < 2; ++i) {
        cistern_writer* step = begin(outs[i], 1);
        OK(cistern_write(step, i == 0 ? "a" : "b", CISTERN_INT32, &rank, 1, NULL, NULL));
        OK(cistern_commit(step));
        OK(cistern_close(outs[i]));
    }
}

void test_series(void) {
    test_changes();
    test_many_in_background();
    test_restart();
    test_clock();
    test_options_file_and_hints();
}

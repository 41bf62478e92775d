// A time loop that goes on from its newest checkpoint, on any number of ranks.
//
// usage: checkpoint SERIES LAST_STEP

#include "check.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CELLS = 1000 };

/// This rank's part of the cells.
typedef struct {
    int64_t first, count;
    double u[CELLS];
} State;

static int load(const cistern_reader* in, void* context) {
    State* state = context;
    return cistern_read_box(in, "u", CISTERN_FLOAT64, state->u, (size_t)state->count, 1,
                            &state->first, &state->count);
}

static void save(cistern_collector* out, int64_t n, const State* state) {
    cistern_writer* step;
    check(cistern_begin(out, n, &step));
    check(cistern_write(step, "u", CISTERN_FLOAT64, state->u, (size_t)state->count, NULL, NULL));
    check(cistern_commit(step));
}

static void start(State* state, int rank, int ranks) {
    state->first = (int64_t)CELLS * rank / ranks;
    state->count = (int64_t)CELLS * (rank + 1) / ranks - state->first;
    for (int64_t i = 0; i < state->count; ++i) {
        state->u[i] = (double)(state->first + i);
    }
}

static void advance(State* state) {
    for (int64_t i = 0; i < state->count; ++i) {
        state->u[i] += 1;
    }
}

static double sum_of(const State* state) {
    double sum = 0;
    for (int64_t i = 0; i < state->count; ++i) {
        sum += state->u[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char** argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char* name = argc > 1 ? argv[1] : "out/run";
    const int64_t last = argc > 2 ? strtoll(argv[2], NULL, 10) : 100;
    State state;
    start(&state, rank, ranks);

    const char* options = "keep_last = 2\n[clock]\nevery = '30min'\nsignals = ['USR1']";
    cistern_clock* clock;
    cistern_collector* out;
    int64_t restored;
    check(cistern_clock_open(MPI_COMM_WORLD, options, &clock));
    check(cistern_open(MPI_COMM_WORLD, name, CISTERN_CREATE, options, &out));
    check(cistern_restore(out, load, &state, &restored));

    const int64_t first = restored == CISTERN_NONE ? 0 : restored;
    int64_t n = first;
    for (int write = 0, stop = 0; !stop && n < last;) {
        advance(&state);
        ++n;
        check(cistern_clock_poll(clock, &write, &stop));
        if (write || n == last) {
            save(out, n, &state);
        }
    }
    check(cistern_close(out));
    check(cistern_clock_free(clock));

    const double sum = sum_of(&state);
    if (rank == 0) {
        printf("steps %" PRId64 " to %" PRId64 ", sum %g\n", first, n, sum);
    }
    MPI_Finalize();
    return 0;
}

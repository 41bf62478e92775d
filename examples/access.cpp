/// \file
/// A time history that grows by a row each step, checkpoints of which only the newest stay, and a
/// reader that follows them.

#include <cistern/cistern.hpp>

#include <algorithm>
#include <iostream>

namespace {

using namespace std::chrono_literals;

/// Takes five steps from the newest sound checkpoint, and returns the last one's number.
std::uint64_t simulate(int rank) {
    cistern::ParallelDataCollector checkpoints(MPI_COMM_WORLD, "out/checkpoint",
                                               cistern::Access::create, {.keep_last = 2});
    std::vector<double> state(100);
    const auto load = [&](const cistern::Reader& in) {
        state = in.read<double>("state", in.share("state"));
    };
    const std::uint64_t start = checkpoints.restore(load).value_or(0);

    // A name that ends in .h5 is one file, and read_write keeps what its iterations hold.
    cistern::ParallelDataCollector history(MPI_COMM_WORLD, "out/history.h5",
                                           cistern::Access::read_write);
    for (std::uint64_t step = start + 1; step <= start + 5; ++step) {
        const auto time = static_cast<double>(step);
        // Rank 0 adds one row of two columns, and the other ranks add none.
        const std::vector<double> row =
            rank == 0 ? std::vector{time, 1 / time} : std::vector<double>{};

        auto log = history.begin(0);  // Always the same iteration.
        log.write("energy", row, cistern::joined({row.size() / 2, 2}), {.resizable = true});
        log.commit();

        std::ranges::fill(state, time);
        auto checkpoint = checkpoints.begin(step);
        checkpoint.write("state", state);
        checkpoint.commit();
    }
    return start + 5;
}

/// Needs no MPI, so it can be a program of its own that runs beside the job. It ends when no
/// checkpoint has come for a while, and returns how many it saw.
int follow() {
    const auto series = cistern::Series::open("out/checkpoint");
    int seen = 0;
    for (std::optional<std::uint64_t> id; (id = series.wait_for_next(id, 100ms)); ++seen) {
        std::cout << "checkpoint " << *id << ": " << series.read(*id).info("state").shape << '\n';
    }
    return seen;
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const std::uint64_t steps = simulate(rank);
    MPI_Finalize();
    if (rank != 0) {
        return 0;
    }
    const cistern::Shape history =
        cistern::Series::open("out/history.h5").read(0).info("energy").shape;
    std::cout << "history: " << history << '\n';
    return follow() == 2 && history == cistern::Shape{steps, 2} ? 0 : 1;
}

/// \file
/// A time history that grows by a row each step, checkpoints of which only the newest stay, and a
/// reader that follows them.

#include <cistern/cistern.hpp>

#include <algorithm>
#include <iostream>

namespace {

using namespace std::chrono_literals;

/// Takes five steps from the newest sound checkpoint, and returns the last one's number.
std::uint64_t simulate() {
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/checkpoint", cistern::Access::create,
                                          {.keep_last = 2});
    std::vector<double> state(100);
    const auto load = [&](const cistern::Reader& in) {
        state = in.read<double>("state", in.share("state"));
    };
    const std::uint64_t start = series.restore(load).value_or(0);

    cistern::History energy = series.history("energy");  // out/checkpoint.energy.h5
    for (std::uint64_t step = start + 1; step <= start + 5; ++step) {
        const double time = 0.5 * static_cast<double>(step);
        std::ranges::fill(state, time);
        energy.add(step, {{"time", time}, {"kinetic", 1 / time}});

        auto checkpoint = series.begin(step);
        checkpoint.set_time(time, "s");
        checkpoint.write("state", state);
        checkpoint.commit();
    }
    series.close();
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
    const std::uint64_t steps = simulate();
    MPI_Finalize();
    if (rank != 0) {
        return 0;
    }
    const auto history = cistern::Reader::open_file("out/checkpoint.energy.h5");
    const std::vector<double> kinetic = history.read<double>("kinetic");
    std::cout << "history: " << kinetic.size() << " rows\n";
    return follow() == 2 && kinetic.size() == steps ? 0 : 1;
}

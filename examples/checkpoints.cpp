/// \file
/// One run in three jobs. The second has fewer ranks, finds the newest checkpoint damaged, and is
/// stopped by a signal. A real program is one such job, and is simply started again.

#include "support.hpp"

#include <cistern/cistern.hpp>

#include <csignal>
#include <numeric>

namespace {

using namespace std::chrono_literals;
using example::expect;

constexpr int cells_per_rank = 100;
constexpr std::uint64_t step_of_the_signal = 25;

struct State {
    std::vector<double> u;  // This rank's part.
    double time = 0;
};

void save(cistern::ParallelDataCollector& series, std::uint64_t id, const State& state) {
    auto step = series.begin(id);
    step.write("u", state.u);
    step.set_time(state.time);
    step.commit();
}

State load(const cistern::Reader& in) {
    return {in.read<double>("u", in.share("u")), in.attribute<double>("", "time")};
}

State initial_state(MPI_Comm comm) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    State state{std::vector<double>(cells_per_rank)};
    std::iota(state.u.begin(), state.u.end(), rank * cells_per_rank);
    return state;
}

void advance(State& state) {
    for (double& value : state.u) {
        value += 1;
    }
    state.time += 1;
    if (state.time == step_of_the_signal) {
        std::raise(SIGUSR1);  // As a scheduler would, shortly before the job's time is up.
    }
}

void run_with_fixed_interval(MPI_Comm comm, std::uint64_t last) {
    cistern::ParallelDataCollector series(comm, "out/run", cistern::Access::create,
                                          {.keep_last = 2});
    State state = initial_state(comm);
    const auto restored = series.restore([&](const cistern::Reader& in) { state = load(in); });

    for (std::uint64_t step = restored.value_or(0) + 1; step <= last; ++step) {
        advance(state);
        if (step % 10 == 0) {
            save(series, step, state);
        }
    }
    series.close();
}

void run_by_the_clock(MPI_Comm comm, std::uint64_t last) {
    cistern::CheckpointClock clock(comm, {.every = 30min, .signals = {SIGUSR1, SIGTERM}});
    cistern::ParallelDataCollector series(comm, "out/run", cistern::Access::create,
                                          {.keep_last = 2});
    State state = initial_state(comm);
    const auto restored = series.restore([&](const cistern::Reader& in) { state = load(in); });

    for (std::uint64_t step = restored.value_or(0) + 1; step <= last; ++step) {
        advance(state);
        const cistern::Due due = clock.poll();
        if (due.write || step == last) {
            save(series, step, state);
        }
        if (due.stop) {
            break;
        }
    }
    series.close();
}

/// Lets rank 0 look at the files or change them, between two jobs.
void between_jobs(int rank, const std::function<void(const cistern::Series&)>& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        work(cistern::Series::open("out/run"));
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

void run(int rank, int ranks) {
    using Ids = std::vector<std::uint64_t>;
    between_jobs(rank, [](const cistern::Series& files) {
        for (const std::uint64_t id : files.iterations()) {
            files.remove(id);  // From an earlier run of this example.
        }
    });

    run_with_fixed_interval(MPI_COMM_WORLD, 20);
    between_jobs(rank, [](const cistern::Series& files) {
        std::filesystem::resize_file(files.file(20), 100);
    });

    MPI_Comm fewer = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank <= ranks / 2 ? 0 : MPI_UNDEFINED, rank, &fewer);
    if (fewer != MPI_COMM_NULL) {
        run_by_the_clock(fewer, 40);
        MPI_Comm_free(&fewer);
    }
    between_jobs(rank, [](const cistern::Series& files) {
        expect(files.iterations() == Ids{10, step_of_the_signal}, "a checkpoint at the signal");
        expect(std::filesystem::remove("out/run_20.h5.damaged"), "the damaged file was set aside");
    });

    run_by_the_clock(MPI_COMM_WORLD, 40);
    between_jobs(rank, [&](const cistern::Series& files) {
        std::vector<double> unbroken(static_cast<std::size_t>(ranks) * cells_per_rank);
        std::iota(unbroken.begin(), unbroken.end(), 40);
        expect(files.iterations() == Ids{step_of_the_signal, 40}, "two checkpoints are kept");
        expect(files.read(40).read<double>("u") == unbroken, "the result of an unbroken run");
    });
}

}  // namespace

int main() { return example::with_mpi(run); }

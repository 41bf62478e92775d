/// \file
/// Stirred heat in three dimensions, with tracers: `mpirun -n 4 heat [STEPS [CELLS [LAST]]]`.
///
/// Takes STEPS steps, but none beyond step LAST, in a box of CELLS/4 x CELLS x CELLS cells. It
/// writes out/heat_<step>.h5 every 100 steps, when its clock says so, and at the end. It continues
/// from the newest such file that is sound, on any number of ranks. out/heat.extremes.h5 gets a row
/// for each step.

#include "checkpoint.hpp"

#include <charconv>
#include <csignal>
#include <iostream>

namespace {

constexpr std::uint64_t output_interval = 100;
constexpr std::uint64_t most_steps = 1'000'000'000;

std::uint64_t number(std::string_view text, std::uint64_t least, std::uint64_t most) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
        throw std::runtime_error("usage: heat [STEPS [CELLS [LAST]]], with 8 to 4096 CELLS");
    }
    return value;
}

void simulate(std::uint64_t steps, int cells, std::uint64_t last) {
    cistern::CheckpointClock clock(MPI_COMM_WORLD, {.signals = {SIGUSR1, SIGTERM}});
    const heat::Domain domain(MPI_COMM_WORLD, {cells / 4, cells, cells});
    cistern::ParallelDataCollector series(domain.comm, "out/heat", cistern::Access::create,
                                          {.keep_last = 3, .keep_every = output_interval});
    heat::State state = heat::initial_state(domain);
    const auto from = series.restore([&](const auto& file) { heat::load(file, domain, state); });
    state.step = from.value_or(0);
    cistern::History extremes = series.history("extremes");
    if (!from) {
        heat::record(extremes, domain, state);
        heat::save(series, domain, state);
    } else if (domain.rank == 0) {
        std::cout << "continuing from out/heat_" << *from << ".h5\n" << std::flush;
    }
    last = std::min(last, state.step + steps);
    for (cistern::Due due; state.step < last && !due.stop;) {
        heat::advance(domain, state);
        heat::record(extremes, domain, state);
        due = clock.poll();
        if (due.write || state.step % output_interval == 0 || state.step == last) {
            heat::save(series, domain, state);
        }
    }
    series.close();
}

}  // namespace

int main(int argc, char** argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int status = 0;
    try {
        simulate(argc > 1 ? number(argv[1], 0, most_steps) : 800,
                 argc > 2 ? static_cast<int>(number(argv[2], 8, 4096)) : 128,
                 argc > 3 ? number(argv[3], 0, most_steps) : most_steps);
    } catch (const std::runtime_error& error) {
        // These, Cistern's included, arise on all ranks alike, so there is no need to abort.
        if (rank == 0) {
            std::cerr << "heat: " << error.what() << '\n';
        }
        status = 1;
    }
    MPI_Finalize();
    return status;
}

/// \file
/// Stirred heat in three dimensions, with tracer particles: `mpirun -n 4 heat [STEPS [CELLS]]`.
///
/// Takes STEPS steps in a box of CELLS/4 x CELLS x CELLS cells, and writes out/heat_<step>.h5 every
/// 100 steps and at the end. It continues from the latest such file, on any number of ranks.

#include "checkpoint.hpp"

#include <charconv>
#include <iostream>

namespace {

constexpr std::uint64_t output_interval = 100;

int number(std::string_view text, const std::string& name, int least, int most) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
        throw std::runtime_error("usage: heat [STEPS [CELLS]], with " + name + " from " +
                                 std::to_string(least) + " to " + std::to_string(most));
    }
    return value;
}

void simulate(int steps, int cells) {
    const heat::Domain domain(MPI_COMM_WORLD, {cells / 4, cells, cells});
    cistern::ParallelDataCollector series(domain.comm, "out/heat", cistern::Access::create);
    const auto report = [&](const char* deed, std::uint64_t step) {
        if (domain.rank == 0) {
            std::cout << deed << " out/heat_" << step << ".h5\n" << std::flush;
        }
    };

    std::optional<heat::State> state = heat::restore(series, domain);
    if (state) {
        report("continuing from", state->step);
    } else {
        state = heat::initial_state(domain);
        heat::save(series, domain, *state);
        report("wrote", 0);
    }
    for (const std::uint64_t last = state->step + static_cast<std::uint64_t>(steps);
         state->step < last;) {
        const std::uint64_t next_output = (state->step / output_interval + 1) * output_interval;
        heat::advance(domain, *state, std::min(next_output, last));
        heat::save(series, domain, *state);
        report("wrote", state->step);
    }
    series.close();
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int status = 0;
    try {
        const int steps = argc > 1 ? number(argv[1], "STEPS", 0, 1'000'000'000) : 800;
        const int cells = argc > 2 ? number(argv[2], "CELLS", 8, 4096) : 128;
        simulate(steps, cells);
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

/// \file
/// The shortest write and read: `mpirun -n 4 write_read`.

#include <cistern/cistern.hpp>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const std::vector<float> e(4096, 1.0F);  // This rank's 16 x 16 x 16 cells,
    const std::vector<float> x(1000, 0.5F);  // and its particles.

    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/sim", cistern::Access::create);
    auto step = series.begin(100);
    step.write("fields/E", e, cistern::tiled({1, 1, ranks}, {16, 16, 16}));  // A grid of ranks.
    step.write("particles/x", x);  // Joined in rank order.
    step.set_attribute("fields/E", "unitSI", 1.0);
    step.commit();  // out/sim_100.h5 appears, whole.

    std::vector<float> mine;
    series.restore([&](const cistern::Reader& last) {  // The newest sound one, on any ranks.
        mine = last.read<float>("particles/x", last.share("particles/x"));
    });
    series.close();

    MPI_Finalize();
    return mine == x ? 0 : 1;
}

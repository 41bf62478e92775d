/// \file
/// The shortest write and read: `mpirun -n 4 write_read`.

#include <cistern/cistern.hpp>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const std::vector<float> x(1000, 0.5F);  // This rank's particles.

    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/sim", cistern::Access::create);
    auto step = series.begin(100);
    step.write("particles/x", x);  // One dataset, joined in rank order.
    step.set_attribute("particles/x", "unitSI", 1e-6);
    step.commit();  // Now out/sim_100.h5 exists, whole.

    auto last = series.read(series.latest().value());
    auto mine = last.read<float>("particles/x", last.share("particles/x"));
    series.close();

    MPI_Finalize();
    return mine == x ? 0 : 1;
}

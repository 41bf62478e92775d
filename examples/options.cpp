/// \file
/// Settings from a file, and a commit that runs beside the computation: `options options.toml`.

#include <cistern/cistern.hpp>

#include <iostream>
#include <numeric>

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: options FILE.toml\n";
        return 2;
    }
    int threads = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threads);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    // Rank 0's options count, so only that rank reads the file.
    const auto options =
        rank == 0 ? cistern::Options::parse(std::string("@") + argv[1]) : cistern::Options{};
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/tuned", cistern::Access::create,
                                          options);
    std::vector<float> density(100'000);
    for (std::uint64_t id = 0; id < 3; ++id) {
        std::iota(density.begin(), density.end(), static_cast<float>(id));
        auto step = series.begin(id);
        step.put("fields/density", cistern::copy(density));  // The loop may change the original.
        step.commit_async();
    }
    series.wait();

    const cistern::DatasetInfo info = series.read(2).info("fields/density");
    const std::uint64_t bytes = info.shape.elements() * info.type.size();
    if (rank == 0) {
        std::cout << bytes << " bytes are stored in " << info.stored_bytes << '\n';
    }
    series.close();

    MPI_Finalize();
    return 0;
}

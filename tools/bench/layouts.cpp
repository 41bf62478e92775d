// Arrays that do not lie in memory as they do in the file, beside as many bytes that do.

#include "statistics.hpp"
#include "timing.hpp"

#include <cistern/cistern.hpp>

#include <cstdio>
#include <map>
#include <numeric>

namespace {

using namespace cistern;

constexpr std::size_t array_count = 6;
constexpr std::int64_t float_bytes = sizeof(float);

/// The elements of one of the arrays, within memory that holds them all.
using Arrangement = Buffer (*)(std::span<const float> all, std::size_t array, const Shape& shape);

Buffer one_after_another(std::span<const float> all, std::size_t array, const Shape& shape) {
    return borrow(all.subspan(array * shape.elements(), shape.elements())).buffer;
}

Buffer transposed(std::span<const float> all, std::size_t array, const Shape& shape) {
    Buffer buffer = one_after_another(all, array, shape);
    for (std::int64_t stride = float_bytes; const std::uint64_t extent : shape) {
        buffer.axes.push_back({extent, stride});
        stride *= static_cast<std::int64_t>(extent);
    }
    return buffer;
}

Buffer members(std::span<const float> all, std::size_t array, const Shape& shape) {
    Buffer buffer = borrow(all.subspan(array, shape.elements())).buffer;
    buffer.stride_bytes = array_count * float_bytes;
    return buffer;
}

struct Case {
    const char* name;
    Shape shape;
    Arrangement arrangement;
    bool is_queued = true;  ///< All arrays go in one round, by `put`.
};

void write_arrays(const std::filesystem::path& series, const Case& one,
                  std::span<const float> all) {
    ParallelDataCollector out(MPI_COMM_WORLD, series, Access::create);
    Writer step = out.begin(0);
    for (std::size_t array = 0; array < array_count; ++array) {
        step.put(std::to_string(array), borrow(one.arrangement(all, array, one.shape)),
                 joined(one.shape));
        if (!one.is_queued) {
            step.flush();
        }
    }
    step.commit();
}

void measure(const std::filesystem::path& directory, int repeats, bool prints) {
    const Shape cube{128, 256, 384};
    const std::uint64_t elements = cube.elements();
    const std::vector<Case> cases{{"contiguous", cube, one_after_another},
                                  {"transposed, 3 axes", cube, transposed},
                                  {"transposed, 2 axes", {4096, elements / 4096}, transposed},
                                  {"transposed, 3 columns", {elements / 3, 3}, transposed},
                                  {"members, put", {elements}, members},
                                  {"members, write", {elements}, members, false}};
    std::vector<float> all(array_count * elements);
    std::iota(all.begin(), all.end(), 0.F);

    std::map<const Case*, std::vector<bench::Cost>> costs;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        for (const Case& one : cases) {
            bench::empty_directory(directory);
            bench::settle(all.size() * sizeof(float));
            costs[&one].push_back(
                bench::time_together([&] { write_arrays(directory / "out", one, all); }));
        }
    }
    bench::empty_directory(directory);
    const double contiguous = bench::summarize(costs.begin()->second).lower_quartile;
    for (const auto& [one, runs] : costs) {
        const bench::Summary summary = bench::summarize(runs);
        if (prints) {
            std::printf("%-24s %8.4f s %6.2f times %6.1f MB\n", one->name, summary.lower_quartile,
                        summary.lower_quartile / contiguous,
                        static_cast<double>(summary.peak_bytes) / 1e6);
        }
    }
}

}  // namespace

/// usage: cistern-bench-layouts [DIRECTORY [REPEATS]]
int main(int argc, char** argv) {
    int level = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    try {
        const auto directory = std::filesystem::path(argc > 1 ? argv[1] : ".") / "cistern-layouts";
        if (rank == 0 && !std::filesystem::create_directory(directory)) {
            throw std::runtime_error(directory.string() + " exists already");
        }
        measure(directory, std::max(argc > 2 ? std::stoi(argv[2]) : 5, 1), rank == 0);
        if (rank == 0) {
            std::filesystem::remove(directory);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "cistern-bench-layouts: %s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
}

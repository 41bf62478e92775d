#include "timing.hpp"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace bench {
namespace {

bool is_root() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

}  // namespace

void barrier() { MPI_Barrier(MPI_COMM_WORLD); }

Cost time_together(const std::function<void()>& work) {
    Cost cost = cost_of(
        [&] {
            work();
            barrier();
        },
        barrier);
    MPI_Allreduce(MPI_IN_PLACE, &cost.seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &cost.peak_bytes, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    return cost;
}

void empty_directory(const std::filesystem::path& directory) {
    barrier();
    if (is_root()) {
        // The directory stays, since other nodes might not see a new one at once.
        const std::set<std::filesystem::path> entries(
            std::filesystem::directory_iterator{directory}, {});
        for (const std::filesystem::path& entry : entries) {
            std::filesystem::remove_all(entry);
        }
    }
    barrier();
}

void settle(std::uint64_t bytes) {
    constexpr std::uint64_t negligible_bytes = 12 << 20;
    constexpr std::uint64_t least_warm_bytes = 1 << 30;
    if (bytes > negligible_bytes) {
        if (is_root()) {
            ::sync();
        }
        barrier();
        int ranks = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        warm_memory(std::max(4 * bytes, least_warm_bytes) / static_cast<std::uint64_t>(ranks),
                    barrier);
    }
}

}  // namespace bench

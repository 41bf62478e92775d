/// \file
/// MPI, for the few commands that use it.
#pragma once

#include <mpi.h>

#include <cstdlib>

namespace cistern::program {

/// Whether `mpirun`, `srun` or their like has started this process.
inline bool is_launched() {
    for (const char* const name :
         {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "ALPS_APP_PE"}) {
        if (std::getenv(name) != nullptr) {
            return true;
        }
    }
    return false;
}

/// Keeps MPI running for a scope.
class MpiSession {
public:
    MpiSession() {
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &size_);
    }
    MpiSession(const MpiSession&) = delete;
    MpiSession& operator=(const MpiSession&) = delete;
    ~MpiSession() { MPI_Finalize(); }

    [[nodiscard]] int rank() const noexcept { return rank_; }
    [[nodiscard]] int size() const noexcept { return size_; }

private:
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace cistern::program

#include "checkpoint.hpp"

#include <mpi.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const std::vector<int> values{rank, rank + 10, rank + 20};
    const bool same = round_trip(values) == values;
    MPI_Finalize();
    return same ? 0 : 1;
}

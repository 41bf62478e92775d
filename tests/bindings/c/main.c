#include "check.h"

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    test_placements();
    test_types();
    test_series();
    test_history();
    test_meshes();
    test_openpmd();
    test_errors();
    test_lifetimes();

    cistern_collector* late = open_empty("late", CISTERN_CREATE, NULL);
    cistern_writer* step = begin(late, 1);
    MPI_Finalize();
    FAILS(cistern_commit(step), CISTERN_ERROR_USAGE, "closed before its commit");
    OK(cistern_abandon_collector(late));
    return failures > 0;
}

/// \file
/// The module's own calls of MPI. They go through C, since MPI's Fortran modules serve only the
/// compiler that built them.

#include <mpi.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

void cistern_fortran_place(int comm, int* rank, int* ranks) {
    MPI_Comm_rank(MPI_Comm_f2c(comm), rank);
    MPI_Comm_size(MPI_Comm_f2c(comm), ranks);
}

/// For up to a second. MPICH's launcher drops what it has not yet read when a rank aborts.
static void wait_until_error_is_read(void) {
    struct stat stream;
    if (fstat(STDERR_FILENO, &stream) != 0 || !S_ISFIFO(stream.st_mode)) {
        return;
    }
    int unread = 0;
    for (int ms = 0; ms < 1000 && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0;
         ++ms) {
        poll(NULL, 0, 1);
    }
}

/// Returns only if MPI is not running. Fortran's own output would wait for ever if the failed call
/// stands in a `write` statement.
void cistern_fortran_abort(const char* message, int status) {
    (void)fprintf(stderr, "cistern: %s\n", message);
    (void)fflush(stderr);
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (has_started && !has_ended) {
        wait_until_error_is_read();
        MPI_Abort(MPI_COMM_WORLD, status);
    }
}

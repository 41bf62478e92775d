/// \file
/// The `main` of tests that run under the launcher. Every rank's failures appear at once, tagged
/// with the rank, so that they are seen even if the test then hangs.

#include "support/support.hpp"

#include <mpi.h>

#include <cstdlib>
#include <iostream>
#include <streambuf>

namespace {

/// Prints whole lines, each behind the rank's number.
class TaggedLines : public std::streambuf {
protected:
    int_type overflow(int_type character) override {
        if (character != '\n') {
            line_ += traits_type::to_char_type(character);
        } else if (!line_.empty()) {
            std::cerr << "[rank " + std::to_string(test::rank()) + "] " + line_ + "\n";
            line_.clear();
        }
        return character;
    }

private:
    std::string line_;
};

bool tag_the_log() {
    static TaggedLines lines;
    static std::ostream stream(&lines);
    boost::unit_test::unit_test_log.set_stream(stream);
    return true;
}

}  // namespace

/// With `CISTERN_TEST_MANY_NODES`, each group of that many ranks seems to have a node of its own. A
/// test may bring another definition.
extern "C" [[gnu::weak]] int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key,
                                                 MPI_Info info, MPI_Comm* newcomm) {
    const char* const ranks_per_node = std::getenv("CISTERN_TEST_MANY_NODES");
    if (ranks_per_node == nullptr) {
        return PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
    }
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return PMPI_Comm_split(comm, rank / std::stoi(ranks_per_node), key, newcomm);
}

int main(int argc, char** argv) {
    const int level = std::getenv("CISTERN_TEST_THREAD_SINGLE") != nullptr ? MPI_THREAD_SINGLE
                      : std::getenv("CISTERN_TEST_THREAD_MULTIPLE") != nullptr
                          ? MPI_THREAD_MULTIPLE
                          : MPI_THREAD_FUNNELED;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, level, &provided);
    setenv("BOOST_TEST_REPORT_LEVEL", test::rank() == 0 ? "short" : "no", 0);
    setenv("BOOST_TEST_COLOR_OUTPUT", "no", 0);
    // A crashed rank must end the job, not go on to the next case's collective calls.
    setenv("BOOST_TEST_CATCH_SYSTEM_ERRORS", "no", 0);

    int status = test::run_cases(tag_the_log, argc, argv);
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}

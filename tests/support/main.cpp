/// \file
/// The `main` of tests that run without MPI.

#include "support/support.hpp"

#include <cstdlib>

int main(int argc, char** argv) {
    setenv("BOOST_TEST_REPORT_LEVEL", "short", 0);  // It counts the skipped cases.
    return test::run_cases([] { return true; }, argc, argv);
}

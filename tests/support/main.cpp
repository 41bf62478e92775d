/// \file
/// The `main` of tests that run without MPI.

#include "support/support.hpp"

#include <cstdlib>

int main(int argc, char** argv) {
    setenv("BOOST_TEST_REPORT_LEVEL", "short", 0);  // It counts the skipped cases.
    return test::exit_status(boost::unit_test::unit_test_main([] { return true; }, argc, argv));
}

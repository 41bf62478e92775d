/// \file
/// What all tests share: ranks, scratch space, independent readers, and checks on errors.
#pragma once

#include "support/python.hpp"

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// In `MPI_COMM_WORLD`; rank 0 of 1 in a program without MPI.
int rank();
int size();
void barrier();

/// Collective. An empty directory named after the running test case.
std::filesystem::path scratch();

/// The files that other programs wrote.
std::filesystem::path data_directory();

/// Notes that something goes unchecked, so that the whole run reports as skipped unless it fails.
void skip(const std::string& reason);

/// Decorators that skip a case, and with it the run, for something that this machine lacks.
boost::unit_test::precondition only_if(std::function<bool()> holds, std::string reason);
boost::unit_test::precondition needs_data();
boost::unit_test::precondition needs_conda_python();

/// A decorator for a case that is written for some numbers of ranks. It is no part of runs with
/// other numbers, so the program needs a run that has one of them.
class ForRanks : public boost::unit_test::decorator::base {
public:
    ForRanks(int least, int most) noexcept : least_(least), most_(most) {}

private:
    void apply(boost::unit_test::test_unit& unit) override;
    [[nodiscard]] boost::unit_test::decorator::base_ptr clone() const override;

    int least_;
    int most_;
};

ForRanks needs_ranks(int count);
ForRanks needs_peers();

/// Runs a program, without a shell, and returns its exit status.
int run(const std::vector<std::string>& command);

/// What this process writes to standard error during `work`.
std::string standard_error_of(const std::function<void()>& work);

/// Checks that `message` has each of `parts`.
void check_mentions(const std::string& message, std::initializer_list<std::string_view> parts);

/// Collective. Checks that all ranks have the same text.
void check_same_on_all_ranks(const std::string& text);

/// Checks that `work` throws an `Expected` whose text has each of `parts`, and returns the text.
template <class Expected>
std::string check_throws(const std::function<void()>& work,
                         std::initializer_list<std::string_view> parts = {}) {
    try {
        work();
        BOOST_ERROR("nothing was thrown");
    } catch (const Expected& error) {
        check_mentions(error.what(), parts);
        return error.what();
    } catch (const std::exception& error) {
        BOOST_ERROR("an error of the wrong class was thrown: " << error.what());
    }
    return {};
}

/// Collective. As `check_throws`, and the text is the same on all ranks.
template <class Expected>
void check_fails_together(const std::function<void()>& work,
                          std::initializer_list<std::string_view> parts = {}) {
    check_same_on_all_ranks(check_throws<Expected>(work, parts));
}

/// The exit status of a run that had this `status`: 77 if it skipped anything and did not fail.
int exit_status(int status);

}  // namespace test

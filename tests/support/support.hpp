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

/// Prepares a case or a suite, before any runs.
class Decorator : public boost::unit_test::decorator::base {
public:
    using Apply = std::function<void(boost::unit_test::test_unit&)>;
    explicit Decorator(Apply apply) : apply_(std::move(apply)) {}

private:
    void apply(boost::unit_test::test_unit& unit) override { apply_(unit); }
    [[nodiscard]] boost::unit_test::decorator::base_ptr clone() const override;

    Apply apply_;
};

/// For a case that needs something optional. If `is_present` fails, the case is skipped and the run
/// says so. With `APART` in CMake, the cases of each `part` have a run of their own.
Decorator needs(std::string part, std::function<bool()> is_present, std::string absence);
Decorator needs_data();
Decorator needs_conda_python();
Decorator needs_openpmd_python();

/// For a case that has no meaning in some runs, which leave it out without a word.
Decorator only_if(std::function<bool()> applies);
/// The program needs a run that has such a number of ranks.
Decorator needs_ranks(int count);
Decorator needs_peers();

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

/// Runs the cases, and returns the exit status: 77 if any was skipped, and none has failed.
int run_cases(bool (*prepare)(), int argc, char** argv);

}  // namespace test

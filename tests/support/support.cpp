#include "support/support.hpp"

#include <boost/test/results_collector.hpp>
#include <boost/test/tree/test_unit.hpp>

#include <mpi.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <limits>
#include <set>
#include <sstream>

namespace test {
namespace {

bool has_mpi() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

std::string environment(const char* name, const char* fallback) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : fallback;
}

std::set<std::string>& reasons_to_skip() {
    static std::set<std::string> reasons;
    return reasons;
}

/// Turns what `APART` sets in CMake into a filter of labels.
void select_part() {
    const std::string part = environment("CISTERN_TEST_PART", "");
    std::string filter = part.empty() ? "" : ":@" + part;
    std::istringstream apart(environment("CISTERN_TEST_APART", ""));
    for (std::string other; apart >> other;) {
        filter += ":!@" + other;
    }
    if (!filter.empty()) {
        setenv("BOOST_TEST_RUN_FILTERS", filter.substr(1).c_str(), 1);
    }
}

}  // namespace

int rank() {
    int value = 0;
    if (has_mpi()) {
        MPI_Comm_rank(MPI_COMM_WORLD, &value);
    }
    return value;
}

int size() {
    int value = 1;
    if (has_mpi()) {
        MPI_Comm_size(MPI_COMM_WORLD, &value);
    }
    return value;
}

void barrier() {
    if (has_mpi()) {
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

std::filesystem::path scratch() {
    auto directory = std::filesystem::current_path() / "scratch" /
                     boost::unit_test::framework::current_test_case().full_name();
    barrier();
    if (rank() == 0) {
        std::filesystem::remove_all(directory);
        std::filesystem::create_directories(directory);
    }
    barrier();
    return directory;
}

std::filesystem::path data_directory() { return environment("CISTERN_TEST_DATA", ""); }

std::string python() { return environment("CISTERN_TEST_PYTHON", "/usr/bin/python3"); }

std::string conda_python() { return environment("CISTERN_TEST_CONDA_PYTHON", ""); }

std::string openpmd_python() { return environment("CISTERN_TEST_OPENPMD_PYTHON", ""); }

boost::unit_test::decorator::base_ptr Decorator::clone() const {
    return boost::shared_ptr<Decorator>(new Decorator(*this));
}

Decorator needs(std::string part, std::function<bool()> is_present, std::string absence) {
    const auto may_run = [is_present = std::move(is_present),
                          absence = std::move(absence)](boost::unit_test::test_unit_id) {
        if (is_present()) {
            return true;
        }
        if (reasons_to_skip().insert(absence).second && rank() == 0) {
            std::cerr << "skipped: " + absence + "\n";
        }
        return false;
    };
    return Decorator([part = std::move(part), may_run](boost::unit_test::test_unit& unit) {
        unit.add_label(part);
        unit.add_precondition(may_run);
    });
}

Decorator needs_data() {
    return needs(
        "data", [] { return std::filesystem::is_directory(data_directory()); },
        "CISTERN_TEST_DATA names no directory");
}

Decorator needs_conda_python() {
    return needs(
        "conda", [] { return std::filesystem::exists(conda_python()); },
        "CISTERN_TEST_CONDA_PYTHON names no program");
}

Decorator needs_openpmd_python() {
    return needs(
        "openpmd", [] { return std::filesystem::exists(openpmd_python()); },
        "CISTERN_TEST_OPENPMD_PYTHON names no program");
}

Decorator only_if(std::function<bool()> applies) {
    return Decorator([applies = std::move(applies)](boost::unit_test::test_unit& unit) {
        if (!applies()) {
            unit.p_default_status.value = boost::unit_test::test_unit::RS_DISABLED;
            // A filter overrides the default.
            unit.add_precondition([](boost::unit_test::test_unit_id) { return false; });
        }
    });
}

Decorator needs_ranks(int count) {
    return only_if([count] { return size() == count; });
}

Decorator needs_peers() {
    return only_if([] { return size() > 1; });
}

int run(const std::vector<std::string>& command) {
    std::vector<std::string> words = command;
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0 ||
        waitpid(child, &status, 0) != child) {
        return 127;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string standard_error_of(const std::function<void()>& work) {
    const int capture = memfd_create("stderr", 0);
    const int original = dup(STDERR_FILENO);
    dup2(capture, STDERR_FILENO);
    BOOST_CHECK_NO_THROW(work());
    dup2(original, STDERR_FILENO);
    std::string text(static_cast<std::size_t>(lseek(capture, 0, SEEK_END)), '\0');
    BOOST_CHECK_GE(pread(capture, text.data(), text.size(), 0), 0);
    close(original);
    close(capture);
    return text;
}

void check_mentions(const std::string& message, std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
        BOOST_CHECK_MESSAGE(message.find(part) != std::string::npos,
                            "<" << message << "> lacks <" << part << ">");
    }
}

void check_same_on_all_ranks(const std::string& text) {
    std::string first = text;
    if (has_mpi()) {
        int length = static_cast<int>(first.size());
        MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
        first.resize(static_cast<std::size_t>(length));
        MPI_Bcast(first.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
    }
    BOOST_CHECK_EQUAL(text, first);
}

int run_cases(bool (*prepare)(), int argc, char** argv) {
    namespace ut = boost::unit_test;
    select_part();
    const int status = ut::unit_test_main(prepare, argc, argv);
    const auto& results = ut::results_collector.results(ut::framework::master_test_suite().p_id);
    const bool failed = results.p_assertions_failed > 0 || results.p_test_cases_failed > 0 ||
                        results.p_test_cases_aborted > 0;
    const bool ran_nothing = results.p_test_cases_passed == 0 && results.p_test_cases_skipped > 0;
    return !failed && (ran_nothing || !reasons_to_skip().empty()) ? 77 : status;
}

}  // namespace test

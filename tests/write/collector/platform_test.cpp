/// \file
/// What depends on the program's surroundings: nodes, the thread level, its own use of HDF5.

#include "write/collector/harness.hpp"

#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <iostream>

using namespace cistern;
using namespace test;

namespace {

int collective_bytes = 0;

/// Open MPI's collective writes hide failures, so none may reach it.
#ifdef OMPI_MAJOR_VERSION
constexpr bool may_write_collectively = false;
#else
constexpr bool may_write_collectively = true;
#endif

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// The lines that `work` prints on standard error.
Names warnings_of(const std::filesystem::path& log, const std::function<void()>& work) {
    const int original = dup(STDERR_FILENO);
    const int file = open(log.c_str(), O_WRONLY | O_CREAT, 0600);
    dup2(file, STDERR_FILENO);
    close(file);
    work();
    dup2(original, STDERR_FILENO);
    close(original);
    Names lines;
    std::ifstream in(log);
    for (std::string line; std::getline(in, line);) {
        lines.push_back(line);
    }
    return lines;
}

}  // namespace

/// HDF5 can fall back to independent transfers in silence, so they are counted where they arrive.
extern "C" int MPI_File_write_at_all(MPI_File fh, MPI_Offset offset, const void* buf, int count,
                                     MPI_Datatype datatype, MPI_Status* status) {
    int size = 0;
    PMPI_Type_size(datatype, &size);
    collective_bytes += count * size;
    return PMPI_File_write_at_all(fh, offset, buf, count, datatype, status);
}

BOOST_FIXTURE_TEST_SUITE(platform, Run)

BOOST_AUTO_TEST_CASE(automatic_is_direct_on_any_number_of_nodes) {
    ParallelDataCollector out = open();
    Writer step = out.begin(0);
    BOOST_CHECK(step.stats().engine == Engine::direct);
    step.commit();
}

BOOST_AUTO_TEST_CASE(transfers_are_collective_only_when_asked_for) {
    for (const bool collective : {false, true}) {
        write(0,
              [&](Writer& step) {
                  collective_bytes = 0;
                  step.write("x", numbers(50000, 50000 * rank));
                  BOOST_CHECK_EQUAL(collective_bytes,
                                    collective && may_write_collectively ? 200000 : 0);
              },
              Access::create, {.engine = Engine::mpio, .collective = collective})
            .has("x", numbers(50000UL * ranks, 0));
    }
}

BOOST_AUTO_TEST_CASE(a_commit_that_cannot_go_to_the_background_says_so_once) {
    for (const Engine engine : {Engine::direct, Engine::mpio}) {
        const bool is_plain = engine == Engine::mpio || is_set("CISTERN_TEST_THREAD_SINGLE");
        const std::string name = std::to_string(static_cast<int>(engine));
        series = directory / ("sim" + name);
        ParallelDataCollector out = open(Access::create, {.engine = engine});
        std::size_t published = 0;
        const Names warnings = warnings_of(directory / (name + std::to_string(rank)), [&] {
            for (const std::uint64_t id : {0, 1}) {
                Writer step = out.begin(id);
                step.put("x", Ints{rank});
                step.commit_async();
            }
            published = Series::open(series).iterations().size();
        });
        BOOST_CHECK_EQUAL(published, is_plain ? 2 : 1);
        BOOST_CHECK_EQUAL(warnings.size(), is_plain && rank == 0 ? 1 : 0);
        for (const std::string& warning : warnings) {
            check_mentions(warning, {"plain commit", engine == Engine::mpio ? "mpio" : "SINGLE"});
        }
        barrier();
    }
}

BOOST_AUTO_TEST_CASE(the_program_may_use_hdf5_during_a_background_commit) {
    ParallelDataCollector out = open(Access::create, {.engine = Engine::direct});
    Writer step = out.begin(0);
    step.put("x", numbers(1000000, 1000000 * rank));
    step.commit_async();
    const auto own = directory / ("own" + std::to_string(rank));
    for (int turn = 0; turn < 50; ++turn) {
        BOOST_CHECK_EQUAL(H5Fclose(H5Fcreate(own.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)),
                          0);
    }
    out.wait();
    Stored(series, 0).has("x", numbers(1000000UL * ranks, 0));
}

BOOST_AUTO_TEST_CASE(a_long_history_takes_little_more_than_its_rows) {
    const int rows = is_set("CISTERN_TEST_LONG_HISTORY") ? 100000 : 1500;
    series = directory / "history.h5";
    ParallelDataCollector out = open(Access::read_write, {.engine = Engine::direct});
    auto start = std::chrono::steady_clock::now();
    for (int row = 0; row < rows; ++row) {
        Writer step = out.begin(0);
        step.write("h", numbers(is_last ? 4 : 0, 4 * row + 1), joined({is_last ? 1 : 0, 4}),
                   {.resizable = true});
        step.commit();
        if (rank == 0 && (row + 1) % (rows / 5) == 0) {
            const auto before = std::exchange(start, std::chrono::steady_clock::now());
            std::cout << "up to row " << row + 1 << ": "
                      << (start - before) / std::chrono::microseconds(rows / 5) << " us a commit\n";
        }
    }
    Stored(series, 0).has("h", {rows, 4}, numbers(4UL * rows));
    BOOST_CHECK_LT(std::filesystem::file_size(series), 32UL * rows + 65536);
}

BOOST_AUTO_TEST_SUITE_END()

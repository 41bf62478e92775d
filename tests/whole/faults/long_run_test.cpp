/// \file
/// Nothing is kept per iteration or per collector. `CISTERN_ITERATIONS` sets the length of a run.

#include "support/support.hpp"
#include "whole/faults/workload.hpp"

#include <hdf5.h>
#include <malloc.h>

#include <chrono>
#include <iostream>

using namespace cistern;
using faults::Workload;

namespace {

int communicators = 0;

int counted(int status, const MPI_Comm* created) {
    communicators += *created != MPI_COMM_NULL ? 1 : 0;
    return status;
}

}  // namespace

// MPI's profiling interface, which sees HDF5's calls too.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* out) { return counted(PMPI_Comm_dup(comm, out), out); }

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* out) {
    return counted(PMPI_Comm_split(comm, colour, key, out), out);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* out) {
    return counted(PMPI_Comm_split_type(comm, type, key, info, out), out);
}

int MPI_Comm_free(MPI_Comm* comm) {
    --communicators;
    return PMPI_Comm_free(comm);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace {

std::uint64_t run_length() {
    const char* const text = std::getenv("CISTERN_ITERATIONS");
    return text != nullptr ? std::stoull(text) : 1000;
}

/// HDF5 cannot count its property lists or dataspaces. But it numbers each kind in sequence, so
/// all that were ever made lie below a new one.
template <class Close>
int valid_ids_below(hid_t newest, Close close) {
    constexpr hid_t serial_mask = (hid_t{1} << 40) - 1;
    int count = 0;
    for (hid_t id = newest & ~serial_mask; id < newest; ++id) {
        count += H5Iis_valid(id) > 0 ? 1 : 0;
    }
    close(newest);
    return count;
}

struct Usage {
    std::ptrdiff_t descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"),
                                               std::filesystem::directory_iterator());
    std::int64_t hdf5_ids = H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) +
                            valid_ids_below(H5Pcreate(H5P_FILE_ACCESS), H5Pclose) +
                            valid_ids_below(H5Screate(H5S_SCALAR), H5Sclose) +
                            valid_ids_below(H5Tcopy(H5T_NATIVE_INT), H5Tclose);
    int live_communicators = communicators;
    std::size_t heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
};

/// Runs `step` `count` times, and compares what is in use after the first fifth and at the end.
void check_flat(std::uint64_t count, const std::function<void(std::uint64_t)>& step) {
    std::string times;
    const auto run_fifth = [&](std::uint64_t fifth) {
        const auto start = std::chrono::steady_clock::now();
        for (std::uint64_t id = fifth * count / 5; id < (fifth + 1) * count / 5; ++id) {
            step(id);
        }
        const auto each = (std::chrono::steady_clock::now() - start) / (count / 5);
        times += " " + std::to_string(each / std::chrono::microseconds(1));
    };
    run_fifth(0);
    const Usage early;
    for (std::uint64_t fifth = 1; fifth < 5; ++fifth) {
        run_fifth(fifth);
    }
    const Usage late;

    BOOST_CHECK_EQUAL(late.descriptors, early.descriptors);
    BOOST_CHECK_EQUAL(late.hdf5_ids, early.hdf5_ids);
    BOOST_CHECK_EQUAL(late.live_communicators, early.live_communicators);
    BOOST_CHECK_LE(late.heap_bytes, early.heap_bytes + 256 * 1024);
    if (test::rank() == 0) {
        std::cout << boost::unit_test::framework::current_test_case().p_name << ": " << count
                  << " steps; microseconds per step, by fifths:" << times << "; heap "
                  << early.heap_bytes << " to " << late.heap_bytes << " bytes\n";
    }
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_series_is_written_and_read) {
    const auto directory = test::scratch();
    ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", Access::create);
    check_flat(run_length(), [&](std::uint64_t id) {
        Workload{.rows = 1}.write(series, id, static_cast<std::int64_t>(id));
    });
    BOOST_CHECK_EQUAL(series.iterations().size(), run_length());
    check_flat(run_length(), [&](std::uint64_t id) {
        BOOST_CHECK_EQUAL(Workload::stamp_of(series.read(id)), id);
    });
    test::scratch();  // Removes the files.
}

BOOST_AUTO_TEST_CASE(compressed_iterations_commit_in_the_background) {
    ParallelDataCollector series(MPI_COMM_WORLD, test::scratch() / "sim", Access::create,
                                 {.engine = Engine::direct, .compression = Compression::gzip()});
    check_flat(run_length() / 5, [&](std::uint64_t id) {
        Workload{.rows = 1, .in_background = true}.write(series, id, 0);
    });
    test::scratch();
}

BOOST_AUTO_TEST_CASE(collectors_come_and_go_and_iterations_fail) {
    const auto name = test::scratch() / "sim";
    check_flat(run_length() / 5, [&](std::uint64_t id) {
        ParallelDataCollector series(MPI_COMM_WORLD, name, Access::create);
        Writer step = series.begin(id);
        step.write("good", std::array{1, 2});
        test::check_throws<UsageError>([&] { step.write("bad", std::array{1, 2}, joined({3})); });
    });
    test::barrier();
    BOOST_CHECK(std::filesystem::is_empty(name.parent_path()));
}

/// \file
/// A Reader, while its file, its handle and HDF5 itself come and go.

#include "read/inputs.hpp"
#include "read/open.hpp"

#include <cistern/collector.hpp>
#include <cistern/series.hpp>

#include <hdf5.h>

using namespace cistern;
using test::check_equal;
using test::check_throws;
using test::h5py_file;
namespace fs = std::filesystem;

namespace {

/// Iterations 0 to 3, whose dataset `x` holds ten times their number.
fs::path four_iterations() {
    return h5py_file(test::scratch() / "sim_0.h5", R"(
for i in range(4):
    g = f if i == 0 else h5py.File(path.replace('sim_0', f'sim_{i}'), 'w')
    g.create_dataset(f'data/{i}/x', data=[10 * i] * 7, chunks=(3,), compression=1)
    g.close())")
               .parent_path() /
           "sim";
}

void check_holds(const Reader& step, int value) {
    check_equal(step.read<int>("x"), std::vector(7, value));
}

std::ptrdiff_t open_descriptors() {
    return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

/// Overwrites an iteration of the one-file form in place, and returns a Reader of the result.
Reader read_around_commits(const fs::path& file) {
    ParallelDataCollector collector(MPI_COMM_WORLD, file, Access::read_write);
    const auto commit = [&](int value) {
        Writer step = collector.begin(5);
        step.write("x", std::vector(7, value), placed({7}, {0}, {7}));
        step.commit();
        return collector.read(5);
    };
    const Reader before = commit(1);
    check_holds(before, 1);
    Reader after = commit(2);
    check_throws<ChangedError>([&] { check_holds(before, 1); }, {"all.h5", "changed"});
    collector.close();
    check_holds(after, 2);
    return after;
}

struct FourIterations {
    [[nodiscard]] Reader open(std::uint64_t id, reader::CommRank rank = {}) const {
        return reader::open_iteration(series.file(id), id, {handles, 0, rank}).reader;
    }

    Series series = Series::open(four_iterations());
    std::shared_ptr<reader::OpenFiles> handles = std::make_shared<reader::OpenFiles>(2);
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(more_readers_than_open_files, FourIterations) {
    const std::ptrdiff_t before = open_descriptors();
    std::vector steps{open(0), open(1), open(2), open(3)};
    for (int round = 0; round < 8; ++round) {
        check_holds(steps.at(static_cast<std::size_t>(round % 4)), round % 4 * 10);
        BOOST_CHECK_EQUAL(open_descriptors(), before + 2);
    }
    handles->close_all();
    BOOST_CHECK_EQUAL(open_descriptors(), before);
    check_holds(steps[3], 30);
    steps.clear();
    BOOST_CHECK_EQUAL(open_descriptors(), before);
    BOOST_CHECK_EQUAL(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
}

BOOST_FIXTURE_TEST_CASE(an_iteration_is_never_mixed_with_its_replacement, FourIterations) {
    const Reader old = open(1);
    const fs::path draft = series.file(1).parent_path() / "draft";
    fs::rename(h5py_file(draft, "f['data/1/x'] = [11] * 7"), series.file(1));
    check_holds(old, 10);
    check_holds(open(1), 11);
    handles->close_all();
    check_throws<ChangedError>([&] { check_holds(old, 10); }, {"sim_1.h5", "replaced"});
}

BOOST_FIXTURE_TEST_CASE(a_removed_iteration_stays_readable, FourIterations) {
    const Reader step = series.read(2);
    series.remove(2);
    check_holds(step, 20);
    check_equal(series.iterations(), {0, 1, 3});
    BOOST_CHECK(series.wait_for_next(1, std::chrono::seconds(0)) == 3U);
}

BOOST_FIXTURE_TEST_CASE(a_change_in_place_is_an_error, FourIterations) {
    const Reader step = open(0);
    check_holds(step, 0);
    h5py_file(series.file(0), "f['data/0/x'][...] = 5", "'r+'");
    check_throws<ChangedError>([&] { check_holds(step, 0); }, {"changed", "open it again"});
    check_throws<ChangedError>([&] { (void)step.datasets(); }, {"changed"});
    check_holds(open(0), 5);
}

BOOST_FIXTURE_TEST_CASE(reopening_does_not_depend_on_the_working_directory, FourIterations) {
    const fs::path home = fs::current_path();
    const Reader step = reader::open_iteration(fs::relative(series.file(3)), 3, {handles}).reader;
    handles->close_all();
    fs::current_path("/");
    BOOST_CHECK_NO_THROW(check_holds(step, 30));
    fs::current_path(home);
}

BOOST_FIXTURE_TEST_CASE(ranks_get_even_shares_and_are_named_in_errors, FourIterations) {
    BOOST_CHECK_EQUAL(open(0).share("x"), (Box{{0}, {7}}));
    BOOST_CHECK_EQUAL(open(0, {0, 3}).share("x"), (Box{{0}, {3}}));
    BOOST_CHECK_EQUAL(open(0, {1, 3}).share("x"), (Box{{3}, {2}}));
    BOOST_CHECK_EQUAL(open(0, {2, 3}).share("x"), (Box{{5}, {2}}));
    BOOST_CHECK_EQUAL(open(0, {8, 9}).share("x"), (Box{{7}, {0}}));
    check_throws<NotFoundError>([&] { (void)open(0, {2, 3}).info("y"); }, {"rank 2: ", "\"y\""});
}

BOOST_FIXTURE_TEST_CASE(readers_outlive_mpi_and_hdf5, FourIterations) {
    H5close();  // HDF5 ends along with MPI only if it starts after it.
    MPI_Init(nullptr, nullptr);
    const Reader used_later = open(1);
    std::optional dropped_later = open(2);
    check_holds(used_later, 10);
    check_holds(*dropped_later, 20);
    const Reader from_collector = read_around_commits(series.file(0).parent_path() / "all.h5");
    MPI_Finalize();

    // These get the identifiers that the others had.
    const Reader first = series.read(3);
    const Reader second = series.read(0);
    check_holds(first, 30);
    check_holds(second, 0);
    dropped_later.reset();
    check_holds(from_collector, 2);
    check_holds(used_later, 10);
    check_holds(first, 30);
    check_holds(second, 0);

    H5close();
    check_holds(first, 30);
}

/// \file
/// The one-file form uses its space again, and a commit writes no more as the file ages.

#include "whole/faults/one_file.hpp"

using namespace cistern;
using namespace faults;
namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t megabyte = 1 << 20;

struct Jobs {
    /// Each commit is a job of its own.
    void commit(std::uint64_t id, const std::function<void(Writer&)>& fill) const {
        ParallelDataCollector out(MPI_COMM_WORLD, file, access, options);
        Writer step = out.begin(id);
        fill(step);
        step.commit();
    }

    void write_megabyte(std::uint64_t id, std::uint64_t seed) const {
        commit(id, [&](Writer& step) {
            step.write("x", noise(megabyte / 8 / static_cast<std::size_t>(test::size()), seed));
        });
    }

    void check_with_h5py() const {
        expect(file, contents_of(file));
        check_expectations(file);
    }

    fs::path file = test::scratch() / "all.h5";
    Access access = Access::create;
    Options options{.engine = Engine::direct};
};

/// Given to system calls by this process so far.
std::uint64_t bytes_written() {
    std::ifstream counters("/proc/self/io");
    std::uint64_t count = 0;
    for (std::string name; name != "wchar:" && counters >> name >> count;) {
    }
    return count;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(space, Jobs)

BOOST_AUTO_TEST_CASE(replacing_an_iteration_does_not_grow_the_file) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        write_megabyte(0, seed);
        BOOST_CHECK_LT(fs::file_size(file), 3.2 * megabyte);
        test::barrier();
    }
    check_with_h5py();
}

BOOST_AUTO_TEST_CASE(retention_bounds_the_file) {
    options.keep_last = 2;
    options.compression = Compression::gzip();
    for (std::uint64_t id = 0; id < 40; ++id) {
        write_megabyte(id, id);
    }
    BOOST_CHECK_LT(fs::file_size(file), 4.2 * megabyte);
    check_with_h5py();
}

BOOST_AUTO_TEST_CASE(small_commits_stay_small) {
    std::vector<std::uint64_t> costs;
    for (std::uint64_t id = 0; id < 600; ++id) {
        const std::uint64_t before = bytes_written();
        commit(id, [&](Writer& step) { step.write("x", noise(1, id)); });
        costs.resize(id / 200 + 1);
        costs.back() += bytes_written() - before;
    }
    BOOST_CHECK_LT(fs::file_size(file), 600 * 1024U);
    BOOST_CHECK_LE(costs[2], 2 * costs[1]);  // Only rank 0 need write at all.
    check_with_h5py();
}

BOOST_AUTO_TEST_CASE(a_compressed_history_reuses_the_space_of_its_last_chunks) {
    access = Access::read_write;
    options.compression = Compression::gzip();
    for (std::uint64_t row = 0; row < 200; ++row) {
        commit(0, [&](Writer& step) {
            for (const char* column : {"a", "b", "c"}) {
                step.write(column, noise(20, row), joined(), {.resizable = true});
            }
        });
    }
    BOOST_CHECK_LT(fs::file_size(file), 3 * (200 * 3 * 20 * 8) * test::size() + 40'000);
    check_with_h5py();
}

BOOST_AUTO_TEST_CASE(changing_a_few_values_of_a_large_array_writes_little) {
    write_megabyte(0, 1);
    access = Access::read_write;
    const std::uint64_t before = bytes_written();
    commit(0, [](Writer& step) {
        step.write("x", noise(4, 2), placed({megabyte / 8}, {4 * test::rank()}, {4}));
    });
    BOOST_CHECK_LT(bytes_written() - before, 20'000U);
}

/// Whatever its format, h5py and both engines take turns on a file, and nothing is overwritten.
BOOST_AUTO_TEST_CASE(files_that_h5py_made_and_changes_stay_whole) {
    access = Access::append;
    for (const std::string how :
         {"libver='earliest'", "libver='latest', track_order=True", "userblock_size=512",
          "fs_strategy='fsm', fs_persist=True", "fs_strategy='page'"}) {
        BOOST_TEST_INFO_SCOPE(how);
        test::run_python(file, "with h5py.File(path, 'w', " + how +
                                   ") as f: f['data/0/x'] = np.array([9], 'u8')");
        Contents expected{{"0/x", 10}};
        for (std::uint64_t turn = 0; turn < 12; ++turn) {
            options.engine = turn == 8 ? Engine::mpio : Engine::direct;
            const std::string name = "y" + std::to_string(turn % 3);
            commit(turn % 2, [&](Writer& step) {
                step.write(
                    name, noise(500 + 100 * (turn % 5), turn), joined(),
                    {.compression = turn % 4 == 1 ? Compression::gzip() : Compression::none(),
                     .resizable = turn % 3 == 0});
            });
            const std::string path = std::to_string(turn % 2) + '/' + name;
            expected[path] = contents_of(file).at(path);
            if (turn == 9) {
                test::run_python(file, test::python_call("add_a_sparse_dataset"));
                expected["0/z"] = 3000;
            }
        }
        expect(file, expected);
        check_expectations(file);
    }
}

BOOST_AUTO_TEST_SUITE_END()

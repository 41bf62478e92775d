/// \file
/// A history's file under kills, failures and readers, when it is small and when it is large.

#include "write/history/file.hpp"

#include "base/sys/file.hpp"
#include "write/collector/harness.hpp"
#include "write/faults/shim.hpp"

#include <atomic>
#include <future>

using namespace cistern;
using namespace test;
namespace fs = std::filesystem;

namespace {

/// With its three datasets, such a file is changed in place.
constexpr std::uint64_t many_rows = 200'000;

/// The number of rows, once all have been found to be as `HistoryFile::add` makes them.
std::uint64_t whole_rows(const Reader& in) {
    const auto iterations = in.read<double>("iteration");
    std::vector<double> expected(iterations.size());
    std::ranges::generate(expected, [next = 0.0]() mutable { return next++; });
    const bool are_whole = iterations == expected && in.read<double>("x") == expected &&
                           in.read<double>("y") == expected;
    return are_whole ? iterations.size() : 0;
}

struct HistoryFile {
    void add(std::uint64_t first, std::uint64_t end, bool durable = false) const {
        history::Rows rows;
        for (std::uint64_t id = first; id < end; ++id) {
            rows.add(id, std::array<History::Entry, 2>{{{"x", id}, {"y", id}}});
        }
        history::write_rows(file, rows, {.durable = durable});
    }

    /// Copies the directory before each system call, and has a next job continue in each copy.
    void kill_everywhere(std::uint64_t before, std::uint64_t first, std::uint64_t after) {
        add(0, before);
        std::vector<fs::path> copies;
        const fs::path directory = file.parent_path();
        faults::observe(directory, [&](faults::Call) {
            fs::copy(directory, copies.emplace_back(root / std::to_string(copies.size())));
        });
        add(first, after, true);
        faults::heal();
        BOOST_CHECK_GT(copies.size(), 3);
        std::set<std::uint64_t> seen;
        for (const fs::path& copy : copies) {
            file = copy / file.filename();
            const std::uint64_t rows = whole_rows(Reader::open_file(file));
            seen.insert(rows);
            history::prepare_file(file, {.durable = false});
            BOOST_CHECK_EQUAL(std::distance(fs::directory_iterator(copy), {}), 1);
            add(rows, rows + 1);
            BOOST_CHECK_EQUAL(whole_rows(Reader::open_file(file)), rows + 1);
            fs::remove_all(copy);
        }
        BOOST_CHECK(seen == (std::set{before, after}));
    }

    fs::path root = fs::canonical(scratch());
    fs::path file = root / "out" / "sim.energy.h5";
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(history_files, HistoryFile, *needs_ranks(1))

BOOST_AUTO_TEST_CASE(a_kill_leaves_a_small_history_old_or_new) {
    kill_everywhere(1000, 1000, 1100);
}

BOOST_AUTO_TEST_CASE(a_kill_leaves_a_cut_history_old_or_new) { kill_everywhere(3000, 1000, 1100); }

BOOST_AUTO_TEST_CASE(a_kill_leaves_a_large_history_old_or_new) {
    kill_everywhere(many_rows, many_rows, many_rows + 2000);
}

BOOST_AUTO_TEST_CASE(a_large_history_grows_in_place_and_wastes_no_space) {
    add(0, many_rows);
    const sys::Identity before = sys::identity_at(file);
    for (std::uint64_t id = many_rows; id < many_rows + 100; ++id) {
        add(id, id + 1);
    }
    BOOST_CHECK_EQUAL(sys::identity_at(file).inode, before.inode);
    BOOST_CHECK_LT(sys::identity_at(file).size, before.size + 50'000);
    BOOST_CHECK(Reader::open_file(file).is_sealed());
    check_with_h5py(file, "assert np.array_equal(f['x'], np.arange(200100))");
}

BOOST_AUTO_TEST_CASE(a_reader_keeps_the_rows_that_it_has_found) {
    for (const std::uint64_t rows : {std::uint64_t{10}, many_rows}) {
        add(0, rows);
        const Reader early = Reader::open_file(file);
        add(rows, rows + 5000);
        BOOST_CHECK_EQUAL(early.shape("x"), Shape{rows});
        BOOST_CHECK_EQUAL(whole_rows(early), rows);
        const Reader late = Reader::open_file(file);
        add(5, 6);
        BOOST_CHECK_EQUAL(whole_rows(late), rows + 5000);
    }
}

BOOST_AUTO_TEST_CASE(a_reader_that_polls_gets_whole_rows_and_no_error) {
    for (const std::uint64_t start : {std::uint64_t{1}, many_rows}) {
        add(0, start);
        std::atomic<int> polls = 0;
        auto poller = std::async(std::launch::async, [&] {
            bool are_whole = true;
            for (std::uint64_t last = start; polls < 8; ++polls) {
                const std::uint64_t rows = whole_rows(Reader::open_file(file));
                are_whole =
                    are_whole && rows >= std::exchange(last, rows) && (rows - start) % 7 == 0;
            }
            return are_whole;
        });
        for (std::uint64_t id = start;
             poller.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready; id += 7) {
            add(id, id + 7);
        }
        BOOST_CHECK(poller.get());
    }
}

BOOST_AUTO_TEST_SUITE_END()

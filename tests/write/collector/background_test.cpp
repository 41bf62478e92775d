/// \file
/// `commit_async` where its thread may call MPI, and so compresses and publishes too.

#include "write/collector/harness.hpp"

#include <thread>

using namespace cistern;
using namespace test;
using namespace std::chrono_literals;

namespace {

bool has_thread_multiple() {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

struct Background : Run {
    /// Uneven tiles of chunks that ranks share, so that the threads must exchange pieces.
    void commit_async(ParallelDataCollector& out, std::uint64_t id, bool borrows = false) const {
        Writer step = out.begin(id);
        step.put("x", borrows ? borrow(values) : copy(values), tiled(tile.grid, tile.box.shape));
        step.set_attribute("x", "id", id);
        step.commit_async();
    }

    [[nodiscard]] Ids listed() const {
        const Series files = Series::open(series);
        return files.latest() ? files.iterations() : Ids();
    }

    Options options{.compression = Compression::gzip(), .chunks = Chunks{100, 601}};
    Shape whole{500, 601};
    Tile tile{whole};
    Ints values = numbers_in(whole, tile.box);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(background, Background,
                         *needs("threads", has_thread_multiple,
                                "MPI_THREAD_MULTIPLE is not provided"))

BOOST_AUTO_TEST_CASE(the_file_appears_without_a_further_call) {
    options.keep_last = 1;
    ParallelDataCollector out = open(Access::create, options);
    for (const std::uint64_t id : {1, 2}) {
        commit_async(out, id);
        BOOST_CHECK(Series::open(series).wait_for_next(id - 1, 60s) == id);
        Stored(series, id).has("x", whole, numbers(whole.elements()));
    }
    BOOST_CHECK(listed() == (Ids{1, 2}));  // Retention waits for the next call.
    barrier();
    out.wait();
    BOOST_CHECK(listed() == Ids{2});
}

BOOST_AUTO_TEST_CASE(borrowed_data_is_published_only_by_the_next_call) {
    ParallelDataCollector out = open(Access::create, options);
    commit_async(out, 1, is_last);
    BOOST_CHECK(!Series::open(series).wait_for_next({}, 500ms));
    barrier();
    out.wait();
    Stored(series, 1).has("x", whole, numbers(whole.elements()));
}

BOOST_AUTO_TEST_CASE(an_exception_loses_a_commit_only_if_its_data_was_borrowed) {
    for (const bool borrows : {true, false}) {
        try {
            ParallelDataCollector out = open(Access::create, options);
            commit_async(out, 1, borrows);
            throw std::runtime_error("the solver has failed");
        } catch (const std::runtime_error&) {
            barrier();
        }
        BOOST_CHECK_EQUAL(listed().size(), borrows ? 0 : 1);
        barrier();
    }
}

BOOST_AUTO_TEST_CASE(a_failure_on_the_thread_is_raised_by_the_next_call) {
    ParallelDataCollector out = open(Access::create, options);
    Writer step = out.begin(1);
    step.remove_attribute("", "missing");
    step.commit_async();
    check_fails_together<NotFoundError>([&] { out.wait(); }, {"missing"});
    BOOST_CHECK(files().empty());
    commit_async(out, 1);
    out.close();
    Stored(series, 1).has("x", whole, numbers(whole.elements()));
}

BOOST_AUTO_TEST_CASE(a_change_to_an_existing_file_is_published_by_the_next_call) {
    ParallelDataCollector out = open(Access::append, options);
    write_mark(out, 1);
    commit_async(out, 1);
    out.wait();
    Stored(series, 1).has("x", whole, numbers(whole.elements()));
}

BOOST_AUTO_TEST_SUITE_END()

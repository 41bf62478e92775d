/// \file
/// Mistakes on one rank are the same error on all, harm nothing, and leave the collector usable.

#include "write/collector/harness.hpp"

#include <fstream>

using namespace cistern;
using namespace test;

namespace {

using Parts = std::initializer_list<std::string_view>;

/// A collector that has committed iteration 0.
struct Faults : Run {
    Faults() { write_mark(out, 0); }

    /// `work` and the commit, which would replace iteration 0, fail together and leave no trace.
    template <class Expected>
    void check_fails(const Work& work, Parts parts) {
        Writer step = out.begin(0);
        check_fails_together<Expected>(
            [&] {
                work(step);
                step.commit();
            },
            parts);
        check_throws<Error>([&] { step.flush(); });
        check_unharmed();
    }

    /// The last rank alone does `work`, whose local calls do not throw.
    template <class Expected = UsageError>
    void check_refused(const Work& work, Parts parts) {
        check_fails<Expected>(
            [&](Writer& step) {
                if (is_last) {
                    BOOST_CHECK_NO_THROW(work(step));
                }
                try {
                    step.commit();
                } catch (const Error& error) {
                    BOOST_CHECK_EQUAL(error.rank(), ranks - 1);
                    check_mentions(error.what(), {culprit});
                    throw;
                }
            },
            parts);
    }

    void check_block_refused(std::size_t count, const Block& block, Parts parts,
                             const DatasetOptions& options = {}) {
        check_refused([&](Writer& step) { step.put("E", Ints(count), block, options); }, parts);
    }

    void check_unharmed() {
        BOOST_CHECK(out.iterations() == Ids{0});
        BOOST_CHECK(files() == Names{"sim_0.h5"});
        check_mark(0);
    }

    ParallelDataCollector out = open();
    std::string culprit = "rank " + std::to_string(ranks - 1);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(errors, Faults)

BOOST_AUTO_TEST_CASE(a_bad_block_is_named_with_expected_and_received) {
    check_block_refused(4000, joined({64, 64}), {"\"E\"", "expected 4096", "received 4000"});
    check_block_refused(4, placed({4, 4}, {3, 0}, {2, 2}), {"\"E\"", "[4, 4]", "[2, 2] at [3, 0]"});
    check_block_refused(2, placed({4}, {UINT64_MAX}, {2}), {"\"E\"", "bounds"});
    check_block_refused(2, placed({4, 4}, {0}, {2}), {"\"E\"", "expected", "received"});
    check_block_refused(2, joined({-2}), {"\"E\"", "negative"});
    check_block_refused(1, joined(Shape::filled(33, 1)), {"\"E\"", "32"});
    check_block_refused(0, placed({1L << 40, 1L << 40}, {0, 0}, {0, 0}), {"\"E\""});
    check_block_refused(9, joined({2, 2}).within({3, 3}, {2, 0}), {"\"E\"", "[3, 3]"});
    check_block_refused(8, joined({2, 2}).within({3, 3}, {0, 0}), {"expected 9", "received 8"});
    check_block_refused(2, scalar(), {"\"E\"", "expected 1", "received 2"});
    write_mark(out, 1);
    check_mark(1);
}

BOOST_AUTO_TEST_CASE(bad_options_and_unknown_codecs_are_refused) {
    check_block_refused(2, joined(), {"\"E\"", "gzip", "12"}, {{}, Compression::gzip(12)});
    check_block_refused(2, joined(), {"\"E\"", "chunks"}, {Chunks({2, 2})});
    check_block_refused(2, joined(), {"\"E\"", "chunks"}, {Chunks({0})});
    check_block_refused(2, joined(), {"\"E\"", "chunks"}, {Chunks::none(), {}, true});
    check_block_refused(2, joined(), {"\"E\"", "chunk"}, {Chunks({1L << 32}), {}, true});
    check_fails_together<UsageError>([&] { (void)open(Access::create, {.keep_last = 0}); },
                                     {"keep_last"});
    check_fails_together<UsageError>(
        [&] { out.together([&] { (void)Compression::parse(is_last ? "blosc" : "lz4"); }); },
        {culprit, "blosc"});
}

BOOST_AUTO_TEST_CASE(bad_names_are_refused) {
    for (const std::string& name :
         {std::string(), std::string("a/../b"), std::string("a\0b", 3), std::string(5000, 'n')}) {
        check_refused([&](Writer& step) { step.put(name, Ints{1}); }, {});
    }
    check_refused([](Writer& step) { step.set_attribute("", "", 1); }, {"name"});
    check_refused([](Writer& step) { step.reject("my reason"); }, {"my reason"});
    check_refused(
        [](Writer& step) {
            step.put("E", Payload{{type_of<int>(), nullptr, 3}, {}});
        },
        {"\"E\"", "null"});
    check_fails_together<UsageError>(
        [&] { ParallelDataCollector(MPI_COMM_WORLD, directory / "%T_%T", Access::create); });
}

BOOST_AUTO_TEST_CASE(a_name_is_a_dataset_or_a_group) {
    for (const bool flushes : {false, true}) {
        for (const Names& names : {Names{"a", "a/b"}, Names{"a/b", "a"}}) {
            check_fails<UsageError>(
                [&](Writer& step) {
                    step.put(names[0], Ints{1});
                    if (flushes) {
                        step.flush();
                    }
                    step.put("a-", Ints{1});
                    step.put(names[1], Ints{1});
                },
                {"\"a"});
        }
    }
    check_fails<UsageError>(
        [](Writer& step) {
            step.write("a", Ints{1});
            step.set_attribute("a/b", "unit", 1);
        },
        {"\"a"});
}

BOOST_AUTO_TEST_CASE(blocks_must_not_overlap_in_one_round_or_across_two) {
    for (const bool flushes : {false, true}) {
        check_fails<UsageError>(
            [&](Writer& step) {
                step.put("E", Ints(4), placed({8, 8}, {2 * rank, 0}, {2, 2}));
                if (flushes) {
                    step.flush();
                }
                if (is_last) {
                    step.put("E", Ints(2), placed({8, 8}, {1, 1}, {1, 2}));
                }
            },
            {culprit, "\"E\"", "overlap", "[1, 2] at [1, 1]"});
    }
}

BOOST_AUTO_TEST_CASE(a_dataset_keeps_its_first_size_and_type) {
    const auto after_first = [](const Work& work) {
        return [=](Writer& step) {
            step.write("E", Ints{1});
            step.declare<std::int32_t>("B", {8});
            step.flush();
            work(step);
        };
    };
    check_fails<UsageError>(after_first([](Writer& step) { step.write("E", Ints{2}); }),
                            {"\"E\"", "resizable"});
    check_fails<UsageError>(after_first([](Writer& step) { step.resize("E", {9}); }),
                            {"\"E\"", "resizable"});
    check_fails<MismatchError>(
        after_first([&](Writer& step) { step.put("B", Ints{1}, placed({9}, {rank}, {1})); }),
        {"\"B\"", "[8]", "[9]"});
    check_fails<MismatchError>(
        after_first([&](Writer& step) { step.put("B", Ids{1}, placed({8}, {rank}, {1})); }),
        {"\"B\"", "int32", "uint64"});
    check_fails<UsageError>(
        [&](Writer& step) { step.write("E", Ints{1}, tiled({ranks + 1}, {1})); },
        {"\"E\"", "grid", "expected", "received"});
}

BOOST_AUTO_TEST_CASE(what_is_not_there_is_not_found) {
    check_refused<NotFoundError>([](Writer& step) { step.remove("lost"); }, {"lost"});
    const auto remove_both_ways = [](Writer& step) {
        step.remove("lost");
        step.remove_if_present("lost");
    };
    check_refused<NotFoundError>(remove_both_ways, {"lost"});
    check_refused<NotFoundError>([](Writer& step) { step.resize("lost", {1}); }, {"lost"});
    check_fails<NotFoundError>([](Writer& step) { step.remove_attribute("", "lost"); }, {"lost"});
    check_fails_together<NotFoundError>([&] { out.remove(5); }, {"5"});
    check_fails_together<NotFoundError>([&] { (void)out.read(5); }, {"5"});
}

BOOST_AUTO_TEST_CASE(ranks_that_disagree_fail_together, *needs_peers()) {
    const auto check = [&](const Work& others, const Work& last, Parts parts) {
        check_fails<MismatchError>(is_last ? last : others, parts);
    };
    const auto put = [](const Block& block, const DatasetOptions& options = {}) {
        return [=](Writer& step) {
            step.put("E", Ints(block.spec().shape.elements(), test::rank()), block, options);
        };
    };
    check([](Writer& step) { step.set_attribute("g", "dt", 0.0); },
          [](Writer& step) { step.set_attribute("g", "dt", 0.5); }, {culprit, "\"dt\""});
    check([](Writer& step) { step.set_file_attribute("n", 1); },
          [](Writer& step) {
              step.flush();
              step.set_file_attribute("n", 1U);
          },
          {culprit, "\"n\""});
    check(put(joined({1})), [](Writer& step) { step.put("E", std::vector<float>(1)); },
          {culprit, "\"E\"", "int32", "float32"});
    check(put(placed({8}, {rank}, {1})), put(placed({9}, {rank}, {1})),
          {culprit, "\"E\"", "[8]", "[9]"});
    check(put(joined({1, 2})), put(joined({1, 3})), {culprit, "\"E\"", "[1, 2]", "[1, 3]"});
    check(put(joined({1})), put(placed({8}, {0}, {1})), {culprit, "\"E\""});
    check(put(tiled({1, ranks}, {2, 2})), put(tiled({1, ranks}, {3, 2})),
          {culprit, "\"E\"", "[2, 2]", "[3, 2]"});
    if (ranks == 4) {
        check(put(tiled({2, 2}, {2, 2})), [](Writer&) {}, {culprit, "\"E\"", "received none"});
    }
    check(put(joined({1}), {.resizable = false}), put(joined({1}), {.resizable = true}),
          {culprit, "\"E\""});
    check([](Writer& step) { step.put("E", Ints{-1}, scalar()); }, put(scalar()),
          {culprit, "\"E\""});
    check([](Writer& step) { step.declare<float>("E", {2}); },
          [](Writer& step) { step.declare<float>("E", {3}); }, {culprit, "[2]", "[3]"});
}

BOOST_AUTO_TEST_CASE(writes_in_another_order_never_unpair_columns, *needs_peers()) {
    check_fails<MismatchError>([&](Writer& step) { step.write(is_last ? "y" : "x", Ints{1}); },
                               {culprit, "\"x\"", "\"y\""});
    check_fails<MismatchError>([&](Writer& step) { (void)step.tally(is_last ? "y" : "x", 1); },
                               {culprit, "\"x\"", "\"y\""});
}

BOOST_AUTO_TEST_CASE(collective_calls_must_match, *needs_peers()) {
    const std::uint64_t id = is_last ? 1 : 0;
    check_fails_together<MismatchError>([&] { (void)out.begin(id); }, {"begin"});
    check_fails_together<MismatchError>([&] { (void)out.read(id); }, {"read"});
    check_fails_together<MismatchError>([&] { out.remove(id); }, {"remove"});
    check_fails_together<MismatchError>([&] { is_last ? out.remove(0) : (void)out.latest(); });
    check_fails_together<MismatchError>(
        [&] { (void)open(is_last ? Access::append : Access::create); });
    check_fails_together<MismatchError>(
        [&] { ParallelDataCollector(MPI_COMM_WORLD, is_last ? "a" : "b", Access::create); });
    check_unharmed();
    {
        Writer step = out.begin(1);
        check_fails_together<MismatchError>([&] { is_last ? step.flush() : (void)out.latest(); });
    }
    check_unharmed();
}

BOOST_AUTO_TEST_CASE(an_abandoned_writer_fails_the_other_ranks, *needs_peers()) {
    for (const int quitter : {0, ranks - 1}) {
        {
            Writer step = out.begin(0);
            step.write("x", Ints{1});
            if (rank != quitter) {
                check_throws<PeerError>([&] { step.write("y", Ints{1}); },
                                        {"rank " + std::to_string(quitter)});
            }
        }
        barrier();  // Neither the destructor nor the failure waits for the library's next call.
        check_unharmed();
    }
    write_mark(out, 1);
    check_mark(1);
}

BOOST_AUTO_TEST_CASE(all_may_abandon_and_begin_again) {
    out.begin(1).write("x", Ints{1});
    check_unharmed();
    Writer step = out.begin(1);
    step.write("x", Ints{1});
    out.close();
    check_throws<Error>([&] { step.commit(); });
    BOOST_CHECK(files() == Names{"sim_0.h5"});
}

BOOST_AUTO_TEST_CASE(a_collector_that_unwinds_does_not_wait, *needs_peers()) {
    for (const bool is_writing : {true, false}) {
        try {
            ParallelDataCollector doomed = open();
            std::optional<Writer> step;
            if (is_writing) {
                step.emplace(doomed.begin(1)).write("x", Ints{1});
            }
            if (is_last) {
                throw std::range_error("the solver diverged");
            }
            barrier();  // A halo exchange, which the last rank reaches only after unwinding.
            check_throws<PeerError>([&] { step ? step->commit() : (void)doomed.begin(1); },
                                    {culprit});
            check_throws<Error>([&] { (void)doomed.iterations(); });
        } catch (const std::range_error&) {
            barrier();
        }
        check_unharmed();
    }
}

BOOST_AUTO_TEST_CASE(together_spreads_a_local_failure) {
    BOOST_CHECK_EQUAL(out.together([&] { return rank; }), rank);
    const Reader in = out.read(0);
    check_fails_together<NotFoundError>(
        [&] { out.together([&] { return in.read<double>(is_last ? "lost" : "x"); }); },
        {culprit, "lost"});
    check_fails_together<PeerError>(
        [&] { out.together([&] { throw std::range_error("of " + std::to_string(rank)); }); },
        {"rank 0", "of 0"});
    check_unharmed();
}

BOOST_AUTO_TEST_CASE(calls_at_the_wrong_time_are_refused) {
    check_fails_together<UsageError>([&] { (void)open(Access::read_only).begin(1); },
                                     {"read_only"});
    Writer step = out.begin(1);
    check_fails_together<UsageError>([&] { (void)out.begin(2); });
    BOOST_CHECK(out.latest() == 0U);
    step.write("x", out.read(0).read<std::uint64_t>("x", {{rank}, {1}}));
    step.commit();
    check_throws<UsageError>([&] { step.commit(); });
    check_throws<UsageError>([&] { step.put("y", Ints{1}); });

    const Reader in = out.read(1);
    out.close();
    out.close();
    check_throws<UsageError>([&] { (void)out.latest(); });
    BOOST_CHECK(in.read<std::uint64_t>("x") == Ids(ranks));
}

BOOST_AUTO_TEST_CASE(a_bad_restart_file_fails_together_and_is_named) {
    const auto bad = directory / "sim_1.h5";
    const std::vector<std::function<void()>> damages{
        [&] { std::ofstream{bad}.flush(); }, [&] { std::ofstream(bad) << "step 1: all is well\n"; },
        [&] {
            copy_file(directory / "sim_0.h5", bad,
                      std::filesystem::copy_options::overwrite_existing);
            resize_file(bad, file_size(bad) / 2);
        }};
    for (const auto& damage : damages) {
        on_first_rank(damage);
        check_fails_together<FormatError>([&] { (void)out.read(1); }, {"sim_1.h5"});
        check_fails_together<FormatError>([&] { (void)open(Access::append).begin(1); },
                                          {"sim_1.h5"});
        BOOST_CHECK(out.read(0).contains("x"));
        BOOST_CHECK(files() == (Names{"sim_0.h5", "sim_1.h5"}));
    }
    write_mark(out, 1);
    check_mark(1);
}

BOOST_AUTO_TEST_CASE(a_directory_that_cannot_be_made_fails_together) {
    check_fails_together<IoError>(
        [&] {
            (void)ParallelDataCollector(MPI_COMM_WORLD, directory / "sim_0.h5/sim", Access::create)
                .begin(0);
        },
        {"sim_0.h5"});
}

BOOST_AUTO_TEST_SUITE_END()

/// \file
/// Many iterations: naming, replacing, changing and deleting them, in many files or in one.

#include "write/collector/harness.hpp"

#include <future>

using namespace cistern;
using namespace test;
using namespace std::chrono_literals;

namespace {

struct Forms : Run {
    /// Runs `work` on a file per iteration, and on one file for all.
    void in_both_forms(const std::function<void()>& work) {
        for (const char* name : {"sim", "all.h5"}) {
            BOOST_TEST_CONTEXT(name) {
                series = directory / name;
                work();
            }
        }
    }

    void write_marks(const Ids& ids, const Options& options = {}) const {
        ParallelDataCollector out = open(Access::create, options);
        for (const std::uint64_t id : ids) {
            write_mark(out, id);
        }
    }

    [[nodiscard]] Ids listed() const { return open(Access::read_only).iterations(); }

    /// A `Reader` from before a change gives the old `x`, or in the one-file form refuses to read.
    void check_unmixed(const Reader& reader, const Ints& old) const {
        if (series.extension() == ".h5") {
            check_throws<IoError>([&] { (void)reader.read<int>("x"); }, {"open it again"});
        } else {
            BOOST_CHECK(reader.read<int>("x") == old);
        }
    }

    /// Collective. Changes the file of iteration 0 with h5py.
    void edit(const std::string& script) const {
        edit_with_h5py(Series::open(series).file(0), "it = f['data/0']\n" + script);
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(iterations, Forms)

BOOST_AUTO_TEST_CASE(an_iteration_appears_only_at_its_commit) {
    series = directory / "new/deep/sim";
    ParallelDataCollector out = open();
    BOOST_CHECK(!out.latest());
    Writer step = out.begin(5);
    step.write("x", Ints{1});
    BOOST_CHECK(!Series::open(series).latest());
    BOOST_CHECK(Series::open(series).leftovers().empty());
    for (const auto& entry : std::filesystem::directory_iterator(series.parent_path())) {
        BOOST_CHECK_NE(entry.path().extension(), ".h5");
    }
    step.commit();
    BOOST_CHECK(exists(directory / "new/deep/sim_5.h5"));
}

BOOST_AUTO_TEST_CASE(a_repeated_iteration_is_wholly_new) {
    in_both_forms([&] {
        write_marks({0, 50, 150});
        write(100, [](Writer& step) {
            step.write("x", Ints{1});
            step.write("gone", Ints{1});
            step.set_attribute("", "gone", 1);
        });
        const Reader old = Series::open(series).read(100);
        const Stored fresh = write(100, [](Writer& step) { step.write("x", Ints{2, 2}); });
        fresh.has_only({"x"});
        fresh.has("x", Ints(2UL * ranks, 2));
        BOOST_CHECK(fresh->attributes("").empty());
        check_unmixed(old, Ints(ranks, 1));
        BOOST_CHECK(listed() == (Ids{0, 50, 100, 150}));
        check_mark(0);
        check_mark(150);
    });
}

BOOST_AUTO_TEST_CASE(append_keeps_contents_and_replaces_names) {
    in_both_forms([&] {
        const Work first = [](Writer& step) {
            step.write("g/kept", Ints{1});
            step.write("replaced", Ints{1});
            step.set_attribute("g/kept", "kept", 1);
            step.set_attribute("", "time", 1);
        };
        write(0, first, Access::append);
        const Work second = [](Writer& step) {
            step.write("replaced", Ids{2, 2});
            step.write("g/added", Ints{3});
            step.set_attribute("", "time", 2.5);
        };
        const Stored stored = write(0, second, Access::append);
        stored.has("g/kept", Ints(ranks, 1));
        stored.has("replaced", to_value(Ids(2UL * ranks, 2)));
        stored.has("g/added", Ints(ranks, 3));
        stored.h5py("assert it['g/kept'].attrs['kept'] == 1 and it.attrs['time'] == 2.5");
    });
}

BOOST_AUTO_TEST_CASE(read_write_changes_parts_of_datasets) {
    const Shape whole{40, 30};
    const Tile tile(whole);
    const std::vector<DatasetOptions> kinds{
        {Chunks::none()}, {Chunks({16, 16})}, {Chunks({16, 16}), gzip_or_none()}};
    Ints expected = numbers(whole.elements());
    for (const std::size_t at : positions(whole, {{10, 14}, {2 * ranks, 4}})) {
        expected[at] = -1;
    }
    in_both_forms([&] {
        for (const DatasetOptions& options : kinds) {
            const Block block = tiled(tile.grid, tile.box.shape);
            write(0, [&](Writer& step) {
                step.write("E", Ints(tile.box.shape.elements()), block, options);
            });
            write(
                0, [&](Writer& step) { step.write("E", numbers_in(whole, tile.box), block); },
                Access::read_write);
            const Stored stored = write(
                0,
                [&](Writer& step) {
                    step.write("E", Ints(8, -1), placed(whole, {10 + 2 * rank, 14}, {2, 4}));
                },
                Access::read_write);
            stored.has("E", whole, expected);
            BOOST_CHECK_EQUAL(stored->info("E").filters.empty(),
                              options.compression != Compression::gzip());
        }
    });
}

BOOST_AUTO_TEST_CASE(a_history_grows_after_a_restart_on_more_ranks) {
    const int writers = std::max(ranks - 1, 1);
    const Spread added{1, 0, 2, 1};
    in_both_forms([&] {
        if (const Group group(rank < writers ? 0 : 1); rank < writers) {
            ParallelDataCollector out(group, series, Access::create);
            Writer step = out.begin(0);
            step.write("log", numbers(6, 6 * rank + 1), joined({3, 2}), {.resizable = true});
            step.write("fixed", Ints{1});
            step.commit();
        }
        barrier();
        const Work add = [&](Writer& step) {
            step.write("log", added.rows(2, 6 * writers + 1), joined({added.mine, 2}));
        };
        const Shape shape{3 * writers + added.total, 2};
        write(0, add, Access::read_write).has("log", shape, numbers(shape.elements()));

        const Work too_much = [&](Writer& step) {
            step.put("log", Ints(2), joined({1, 2}));
            step.write("fixed", Ints{2});
        };
        check_fails_together<UsageError>([&] { write(0, too_much, Access::read_write); },
                                         {"\"fixed\"", "resizable"});
        Stored(series, 0).has("log", shape, numbers(shape.elements()));
    });
}

BOOST_AUTO_TEST_CASE(blocks_must_fit_the_dataset_that_they_change) {
    write(0, [](Writer& step) { step.write("log", Ints(2), joined({1, 2}), {.resizable = true}); });
    const auto check = [&](const Work& work, std::string_view part) {
        check_fails_together<MismatchError>([&] { write(0, work, Access::read_write); },
                                            {"\"log\"", part});
    };
    check([](Writer& step) { step.write("log", Ints(3), joined({1, 3})); }, "3]");
    check([](Writer& step) { step.write("log", Ids(2), joined({1, 2})); }, "uint64");
    check([&](Writer& step) { step.write("log", Ints(1), tiled({ranks}, {1})); }, "2]");
}

BOOST_AUTO_TEST_CASE(what_is_cut_off_comes_back_as_zeros) {
    const Shape whole{3 * ranks, 4};
    for (const Compression compression : {Compression::none(), gzip_or_none()}) {
        in_both_forms([&] {
            write(0, [&](Writer& step) {
                step.write("E", numbers(12, 12 * rank + 1), joined({3, 4}),
                           {Chunks({2, 3}), compression, true});
            }).has("E", whole, numbers(whole.elements()));
            const Work cut_and_grow = [&](Writer& step) {
                step.resize("E", {1, 2});
                step.flush();
                if (is_last) {
                    step.resize("E", {3, 4});
                    step.put("E", Ints{9}, placed({3, 4}, {2, 3}, {1, 1}));
                }
            };
            write(0, cut_and_grow, Access::read_write)
                .has("E", {3, 4}, {1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9});
        });
    }
}

BOOST_AUTO_TEST_CASE(datasets_groups_and_attributes_can_be_removed) {
    in_both_forms([&] {
        write(0, [](Writer& step) {
            for (const char* name : {"a", "g/b", "g/c", "g2", "brief"}) {
                step.write(name, Ints(5000, 1));
            }
            step.remove_if_present("brief");
            step.remove_if_present("never/written");
            step.set_attribute("g2", "old", 1);
            step.set_attribute("g2", "kept", 1);
            step.set_file_attribute("old", 1);
        }).has_only({"a", "g/b", "g/c", "g2"});
        const Work change = [&](Writer& step) {
            if (is_last) {
                step.remove("g");
                step.remove_attribute("g2", "old");
                step.remove_file_attribute("old");
            }
            step.remove("a");
            step.write("a", Ints{2}, placed({5000}, {rank}, {1}));
        };
        const Stored stored = write(0, change, Access::read_write);
        Ints expected(ranks, 2);
        expected.resize(5000);
        stored.has("a", expected);
        stored.h5py(python_call("check_what_is_left"));
    });
}

BOOST_AUTO_TEST_CASE(a_time_history_gains_a_row_with_each_commit) {
    series = directory / "history.h5";
    ParallelDataCollector out = open(Access::read_write);
    const int steps = 30;
    for (int time = 0; time < steps; ++time) {
        Writer step = out.begin(0);
        step.write("energy", numbers(is_last ? 3 : 0, 3 * time + 1), joined({is_last ? 1 : 0, 3}),
                   {.resizable = true});
        step.write("packed", Ints{time * ranks + rank + 1}, joined(),
                   {.compression = gzip_or_none(), .resizable = true});
        step.set_attribute("", "time", time);
        step.commit();
        BOOST_CHECK_EQUAL(out.read(0).info("energy").shape[0], time + 1);
    }
    const Stored stored(series, 0);
    stored.has("energy", {steps, 3}, numbers(3UL * steps));
    stored.has("packed", numbers(static_cast<std::size_t>(steps) * ranks));
    BOOST_CHECK(files() == Names{"history.h5"});
}

BOOST_AUTO_TEST_CASE(of_two_jobs_that_create_the_one_file_the_second_is_refused) {
    series = directory / "all.h5";
    ParallelDataCollector late = open();
    Writer step = late.begin(2);
    ParallelDataCollector early = open();
    write_mark(early, 1);
    check_fails_together<IoError>([&] { step.commit(); }, {"another job"});
    check_mark(1);
}

BOOST_AUTO_TEST_CASE(an_abandoned_writer_cannot_undo_a_later_job_in_the_one_file) {
    series = directory / "all.h5";
    ParallelDataCollector first = open();
    write_mark(first, 1);
    first.begin(2).write("x", Ints(1000));
    ParallelDataCollector second = open();
    write_mark(second, 3);
    first.close();
    check_mark(1);
    check_mark(3);
}

BOOST_AUTO_TEST_CASE(a_replaced_dataset_gets_attributes_that_were_set_rounds_before) {
    write(0, [](Writer& step) { step.write("b", Ints{1}); });
    const auto replace = [](Writer& step) {
        step.set_attribute("b", "unitSI", 2.0);
        step.write("a", Ints{2});
        step.write("b", Ints{3});
    };
    BOOST_CHECK_EQUAL(write(0, replace, Access::append)->attribute<double>("b", "unitSI"), 2.0);
}

BOOST_AUTO_TEST_CASE(an_iteration_with_a_padded_group_keeps_its_contents) {
    series = directory / "padded.h5";
    create_with_h5py(series, "f['data/00100/old'] = [1]");
    ParallelDataCollector out = open(Access::append);
    write_mark(out, 100);
    BOOST_CHECK(out.read(100).datasets() == (Names{"old", "x"}));
}

BOOST_AUTO_TEST_CASE(unwinding_does_not_publish_borrowed_data_that_may_be_gone) {
    const Ints data(1000);
    try {
        ParallelDataCollector out = open(Access::create, {.engine = Engine::direct});
        Writer step = out.begin(0);
        step.put("x", borrow(data));
        step.commit_async();
        throw std::runtime_error("the simulation has failed");
    } catch (const std::runtime_error&) {
        barrier();
    }
    BOOST_CHECK(files().empty());
}

BOOST_AUTO_TEST_CASE(an_abandoned_iteration_leaves_the_one_file_readable) {
    series = directory / "all.h5";
    ParallelDataCollector out = open();
    out.begin(1).write("x", Ints(1000));
    BOOST_CHECK(out.iterations().empty());
    write_mark(out, 1);
    out.begin(1).write("x", Ints(1000));
    out.begin(2).write("x", Ints(1000));
    BOOST_CHECK(out.iterations() == Ids{1});
    check_mark(1);
    write_mark(out, 3);
    Stored(series, 1).h5py("assert list(f['data']) == ['1', '3'] and it['x'][0] == 1");
}

BOOST_AUTO_TEST_CASE(each_engine_continues_what_the_other_began) {
    const Engine other = engine_under_test() == Engine::mpio ? Engine::direct : Engine::mpio;
    const Shape whole{4, 10 * ranks};
    in_both_forms([&] {
        for (int turn = 0; turn < 4; ++turn) {
            const Box row{{turn, 10 * rank}, {1, 10}};
            const Work work = [&](Writer& step) {
                step.write("log", numbers(50, 50 * (turn * ranks + rank) + 1), joined(),
                           {Chunks({16}), {}, true});
                step.write("sparse", numbers_in(whole, row), placed(whole, row.offset, row.shape),
                           {Chunks({2, 7})});
            };
            write(0, work, Access::read_write,
                  {.engine = turn % 2 == 0 ? other : engine_under_test()});
        }
        const Stored stored(series, 0);
        stored.has("log", numbers(200UL * ranks));
        stored.has("sparse", whole, numbers(whole.elements()));
    });
}

BOOST_AUTO_TEST_CASE(what_h5py_added_is_kept_extended_or_refused_by_name) {
    write_marks({0});
    edit(python_call("add_foreign_datasets"));
    const auto extend = [&](const char* name) {
        return write(
            0, [&](Writer& step) { step.write(name, Ints{3 + rank}); }, Access::read_write);
    };
    const auto change = [&](const char* name, int length) {
        const Block block = placed({length}, {1}, {is_last ? 1 : 0});
        return write(
            0, [&](Writer& step) { step.write(name, Ints(is_last ? 1 : 0, 9), block); },
            Access::read_write);
    };
    extend("log").has("log", numbers(2 + ranks));
    const Stored stored = change("unwritten", 3);
    stored.has("unwritten", {0, 9, 0});
    stored.h5py("assert it['private'].id.read_direct_chunk((0,)) == (0, b'?' * 4)");
    BOOST_CHECK_EQUAL(stored->attribute<std::string>("", "note"), "µ from Python");

    check_throws<MissingFilterError>([&] { (void)stored->read<int>("private"); }, {"300"});
    check_fails_together<MissingFilterError>([&] { extend("private"); }, {"\"private\"", "300"});
    check_fails_together<UsageError>([&] { change("compact", 6); }, {"\"compact\""});
    if (engine_under_test() == Engine::mpio) {
        BOOST_CHECK(extend("big-endian")->read<int>("big-endian") == numbers(2 + ranks));
    } else {
        check_fails_together<UsageError>([&] { extend("big-endian"); }, {"big-endian", "mpio"});
    }
    change("sevens", 6).has("sevens", {7, 9, 7, 7, 7, 5});
    check_mark(0);
}

BOOST_AUTO_TEST_CASE(a_viewer_and_the_run_do_not_disturb_each_other) {
    const std::string script = python_call("view_until_told");
    write_marks({0});
    std::future<int> viewer;
    on_first_rank([&] {
        viewer = std::async(std::launch::async, test::run, python_command(directory, script));
        while (!exists(directory / "viewing")) {
            if (viewer.wait_for(10ms) == std::future_status::ready) {
                break;
            }
        }
    });
    write_marks({1, 2});
    check_mark(0);
    write(
        0, [](Writer& step) { step.write("x", Ints{5}); }, Access::append)
        .has("x", Ints(ranks, 5));
    on_first_rank([&] {
        std::filesystem::remove(directory / "viewing");
        BOOST_CHECK_EQUAL(viewer.get(), 0);
    });
}

BOOST_AUTO_TEST_CASE(padded_names_sort_by_number) {
    series = directory / "sim_%05T.h5";
    write_marks({100000, 0, 8000, 99000});
    write_marks({42});
    series = directory / "sim";
    write_marks({7, 8000, UINT64_MAX});
    BOOST_CHECK(files() == (Names{"sim_00000.h5", "sim_00007.h5", "sim_00042.h5", "sim_08000.h5",
                                  "sim_100000.h5", "sim_18446744073709551615.h5", "sim_99000.h5"}));
    BOOST_CHECK(listed() == (Ids{0, 7, 42, 8000, 99000, 100000, UINT64_MAX}));
    for (const std::uint64_t id : listed()) {
        check_mark(id);
    }
}

BOOST_AUTO_TEST_CASE(keep_last_spares_later_iterations_and_waits_for_a_commit) {
    in_both_forms([&] {
        write_marks({10, 90});
        write_marks({20, 30, 40}, {.keep_last = 2});
        BOOST_CHECK(listed() == (Ids{30, 40, 90}));

        ParallelDataCollector out = open(Access::create, {.keep_last = 1});
        out.begin(50).write("x", Ints{1});
        BOOST_CHECK(out.iterations() == (Ids{30, 40, 90}));
        out.begin(50).commit_async();
        BOOST_CHECK(out.iterations() == (Ids{50, 90}));
        check_mark(90);
    });
}

BOOST_AUTO_TEST_CASE(iterations_can_be_removed) {
    in_both_forms([&] {
        write_marks({1, 2, 3, 4});
        check_fails_together<UsageError>([&] { open(Access::read_only).remove(1); });
        ParallelDataCollector out = open();
        const Reader held = out.read(1);
        out.remove(1);
        out.remove_after(2);
        out.remove_after(2);
        BOOST_CHECK(out.iterations() == Ids{2});
        check_fails_together<NotFoundError>([&] { (void)out.read(1); });
        write_mark(out, 3);
        check_mark(2);
        check_unmixed(held, Ints(ranks, 1));
    });
}

BOOST_AUTO_TEST_CASE(a_reader_follows_a_running_job, *needs_peers()) {
    in_both_forms([&] {
        const Group group(rank == 0 ? 0 : 1);
        ParallelDataCollector mine(group, series, rank == 0 ? Access::create : Access::read_only);
        BOOST_CHECK(!mine.wait_for_next(std::nullopt, 10ms));
        std::optional<std::uint64_t> seen;
        for (const std::uint64_t id : {0, 10, 20}) {
            barrier();
            if (rank == 0) {
                write_mark(mine, id);
            }
            if (series.extension() == ".h5") {
                barrier();  // The one file cannot be read in the middle of a commit.
            }
            seen = mine.wait_for_next(seen, 60s);
            BOOST_CHECK(seen == id);
            BOOST_CHECK(mine.read(id).read<std::uint64_t>("x") == Ids{id});
        }
    });
}

BOOST_AUTO_TEST_CASE(max_open_files_bounds_the_descriptors) {
    const auto descriptors = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    };
    const Ids ids{0, 1, 2, 3, 4, 5, 6, 7};
    write_marks(ids);
    ParallelDataCollector in = open(Access::read_only, {.max_open_files = 2});
    const auto before = descriptors();
    for (const std::uint64_t id : ids) {
        BOOST_CHECK(in.read(id).read<std::uint64_t>("x") == Ids(ranks, id));
        BOOST_CHECK_LE(descriptors(), before + 2);
    }
    in.close();
    BOOST_CHECK_LE(descriptors(), before);
}

BOOST_AUTO_TEST_SUITE_END()

/// \file
/// Histories and times as a program sees them: what is stored when, restarts, and errors.

#include "write/collector/harness.hpp"
#include "write/faults/shim.hpp"

#include <random>
#include <thread>

using namespace cistern;
using namespace test;

namespace {

using Reals = std::vector<double>;

struct Histories : Run {
    /// Collective. The iterations in the file.
    [[nodiscard]] Ids stored() const {
        barrier();
        Ids ids = Reader::open_file(file).read<std::uint64_t>("iteration");
        barrier();
        return ids;
    }

    /// Collective. A job that adds a row for each of `ids`.
    void add(const Ids& ids, double value = 1) const {
        ParallelDataCollector out = open();
        History energy = out.history("energy");
        for (const std::uint64_t id : ids) {
            energy.add(id, {{"x", value}});
        }
        out.close();
    }

    std::filesystem::path file = directory / "sim.energy.h5";
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(histories, Histories)

BOOST_AUTO_TEST_CASE(the_time_is_an_attribute_of_the_iteration) {
    const Stored with_units = write(0, [&](Writer& step) {
        if (is_last) {
            step.set_time(2.5F, "days since 2000-01-01");
        }
    });
    with_units.h5py(
        "assert dict(it.attrs) == {'time': 2.5, 'time_units': b'days since 2000-01-01'}");
    const Stored plain = write(1, [](Writer& step) { step.set_time(3); });
    BOOST_CHECK(plain->attributes("") == Names{"time"});
    BOOST_CHECK(plain->attribute<Value>("", "time") == to_value(3.0));
    check_fails_together<UsageError>(
        [&] { write(2, [&](Writer& step) { step.set_time(is_last ? NAN : 1); }); },
        {"set_time", "finite"});
}

BOOST_AUTO_TEST_CASE(columns_lie_in_the_root_and_only_rank_0_counts) {
    ParallelDataCollector out = open();
    History energy = out.history("energy");
    energy.add(0, {{"time", rank}, {"cells", 7U}});
    out.history("energy").add(10, {{"ε", 0.25F}, {"time", 0.5}});
    energy.add(20, {{"cells", std::int64_t{1} << 53U}, {"time", 1}});
    if (rank > 0) {
        energy.add(30, {{"no/name", 1}});
    }
    out.close();
    check_with_h5py(file, python_call("check_columns"));
    BOOST_CHECK(Reader::open_file(file).info("time").dimensions == Names{"iteration"});
    check_throws<UsageError>([&] { energy.add(40, {}); }, {"energy", "closed"});
}

BOOST_AUTO_TEST_CASE(rows_are_written_before_commits_at_the_end_and_after_two_seconds) {
    ParallelDataCollector out = open();
    History energy = out.history("energy");
    BOOST_CHECK(stored().empty());
    energy.add(1, {{"x", 1}});
    Writer step = out.begin(2);
    energy.add(2, {{"x", 1}});
    step.commit_async();
    BOOST_CHECK(stored() == (Ids{1, 2}));

    write_mark(out, 3);
    energy.add(3, {{"x", 1}});  // A restart from 3 would not add it again.
    BOOST_CHECK(stored() == (Ids{1, 2, 3}));
    energy.add(4, {{"x", 1}});
    std::this_thread::sleep_for(std::chrono::seconds(2));
    energy.add(5, {{"x", 1}});
    BOOST_CHECK_EQUAL(stored().back(), 5);

    energy.add(6, {{"x", 1}});
    out.abandon();
    BOOST_CHECK_EQUAL(stored().back(), 6);
}

BOOST_AUTO_TEST_CASE(random_restarts_leave_no_gap_and_no_double) {
    std::mt19937 random(1);
    std::map<std::uint64_t, std::map<std::string, double>> model;
    const Names names{"a", "b", "data", "header"};
    std::uint64_t id = 0;
    for (int job = 0; job < 12; ++job) {
        ParallelDataCollector out = open(Access::create, {.durable = false});
        History energy = out.history("energy");
        for (auto rows = 1 + random() % 3000; rows > 0; --rows) {
            id = random() % 2000 == 0 ? random() % (id + 1) : id + random() % 3;
            model.erase(model.lower_bound(id), model.end());
            std::map<std::string, double>& expected = model[id];
            std::vector<History::Entry> row;
            for (const std::string& name : std::span(names).first(1 + job / 3)) {
                if (random() % 4 != 0) {
                    row.emplace_back(name, expected[name] = static_cast<double>(random()));
                }
            }
            energy.add(id, row);
            if (random() % 1000 == 0) {
                write_mark(out, 0);
            }
        }
        out.close();
        id -= random() % (id + 1) / 2;

        const Reader in = Reader::open_file(file);
        BOOST_CHECK(std::ranges::equal(stored(), std::views::keys(model)));
        for (const std::string& name : names) {
            const Reals column =
                in.contains(name) ? in.read<double>(name) : Reals(model.size(), NAN);
            BOOST_CHECK(std::ranges::equal(column, model, [&](double value, const auto& row) {
                return row.second.contains(name) ? value == row.second.at(name) : std::isnan(value);
            }));
        }
        barrier();
    }
}

BOOST_AUTO_TEST_CASE(a_run_that_starts_over_has_none_of_the_old_columns) {
    add({0, 1, 2});
    ParallelDataCollector out = open();
    out.history("energy").add(0, {{"y", 1}});
    out.close();
    BOOST_CHECK(Reader::open_file(file).datasets() == (Names{"iteration", "y"}));
}

BOOST_AUTO_TEST_CASE(what_others_have_added_to_the_file_stays) {
    add({0, 1, 2});
    edit_with_h5py(file, python_call("annotate"));
    add({2, 3}, 5);
    BOOST_CHECK(Reader::open_file(file).read<double>("x") == (Reals{1, 1, 5, 5}));
    check_with_h5py(file, python_call("check_annotations"));

    ParallelDataCollector out = open();
    out.history("energy").add(4, {{"notes", 1}});
    check_fails_together<MismatchError>([&] { out.close(); }, {"energy", "\"notes\"", "no column"});
}

BOOST_AUTO_TEST_CASE(the_file_is_named_after_the_series_and_is_none_of_its_iterations) {
    for (const auto& [name, expected] :
         std::map<std::string, std::string>{{"a", "a.e_1.h5"},
                                            {"b_%06T.h5", "b.e_1.h5"},
                                            {"c.h5", "c.e_1.h5"},
                                            {"d.%T.x.h5", "d.x.e_1.h5"},
                                            {"%T.h5", "e_1.h5"}}) {
        series = directory / name;
        ParallelDataCollector out = open(Access::create, {.keep_last = 1});
        History history = out.history("e_1");
        for (const std::uint64_t id : {1, 2}) {
            history.add(id, {{"x", 1}});
            write_mark(out, id);
        }
        BOOST_CHECK(out.iterations() == Ids{2});
        file = directory / expected;
        BOOST_CHECK(stored() == (Ids{1, 2}));
    }
    series = directory / "%T.h5";
    check_fails_together<UsageError>([&] { (void)open().history("7"); }, {"\"7.h5\"", "iteration"});
}

BOOST_AUTO_TEST_CASE(bad_names_and_other_files_are_refused) {
    ParallelDataCollector out = open();
    for (const char* name : {"", "../x", ".x", "a%T"}) {
        check_fails_together<UsageError>([&] { (void)out.history(name); }, {"history's name"});
    }
    if (ranks > 1) {
        check_fails_together<MismatchError>([&] { (void)out.history(is_last ? "a" : "b"); },
                                            {"\"a\"", "\"b\""});
    }
    check_fails_together<UsageError>([&] { (void)open(Access::read_only).history("energy"); },
                                     {"read_only"});
    create_with_h5py(file, "f['iteration'] = [7]");
    check_fails_together<UsageError>([&] { (void)out.history("energy"); }, {"is no history"});
    BOOST_CHECK(stored() == Ids{7});
}

BOOST_AUTO_TEST_CASE(a_bad_row_is_left_out_and_fails_the_next_collective_call) {
    ParallelDataCollector out = open();
    History energy = out.history("energy");
    energy.add(5, {{"x", 1}});
    const auto check_refused = [&](std::uint64_t id, const std::vector<History::Entry>& row,
                                   std::string_view cause) {
        energy.add(id, row);
        check_fails_together<UsageError>([&] { out.wait(); }, {"history \"energy\"", cause});
        out.wait();
    };
    check_refused(1, {{"x", 1}, {"x", 2}}, "twice");
    check_refused(1, {{"y", 1}, {"iteration", 2}}, "\"iteration\"");
    check_refused(1, {{"a/b", 1}}, "slashes");
    check_refused(1, {{".", 1}}, "name");
    check_refused(1, {{"x", UINT64_MAX}}, "float64");
    check_refused(1, {{"x", -(std::int64_t{1} << 53U) - 1}}, "float64");
    check_refused(static_cast<std::uint64_t>(-1), {}, "-1");

    Writer step = out.begin(0);
    energy.reject("no good");
    check_fails_together<UsageError>([&] { step.commit(); }, {"no good"});
    BOOST_CHECK(out.iterations().empty());
    out.close();
    BOOST_CHECK(stored() == Ids{5});
    BOOST_CHECK(Reader::open_file(file).datasets() == (Names{"iteration", "x"}));
}

BOOST_AUTO_TEST_CASE(a_failed_write_fails_the_commit_and_keeps_its_rows) {
    add({1});
    ParallelDataCollector out = open();
    out.history("energy").add(2, {{"x", 1}});
    Writer step = out.begin(2);
    faults::fill_disk(std::filesystem::canonical(directory), 100);
    check_fails_together<IoError>([&] { step.commit(); }, {"history \"energy\"", "No space"});
    faults::heal();
    BOOST_CHECK(stored() == Ids{1});
    BOOST_CHECK(files() == Names{"sim.energy.h5"});
    write_mark(out, 2);
    BOOST_CHECK(stored() == (Ids{1, 2}));
}

BOOST_AUTO_TEST_SUITE_END()

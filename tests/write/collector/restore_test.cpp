/// \file
/// Restarting from the newest iteration that loads.

#include "write/collector/checkpoints.hpp"

using namespace cistern;
using namespace test;

namespace {

int mark_of(const Reader& in) { return in.read<int>("x").at(0); }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(restoring, Checkpoints)

BOOST_AUTO_TEST_CASE(the_newest_iteration_loads_and_an_empty_series_gives_nothing) {
    for_each_form([&] {
        Ints seen;
        const auto load = [&](const Reader& in) { seen.push_back(mark_of(in)); };
        BOOST_CHECK(!open().restore(load));
        commit({3, 20});
        BOOST_CHECK(open().restore(load) == 20U);
        BOOST_CHECK(seen == Ints{20});
    });
}

BOOST_AUTO_TEST_CASE(damaged_files_are_set_aside_once_an_older_one_has_loaded) {
    commit({1, 2, 3});
    cut_short(3);
    replace(4, "");
    on_first_rank([&] { copy_file(file(1), file(5)); });
    BOOST_CHECK(open(Access::read_only).restore(mark_of) == 2U);
    BOOST_CHECK(ids() == (Ids{1, 2, 3, 4, 5}));

    BOOST_CHECK(open().restore(mark_of) == 2U);
    replace(4, "again");
    BOOST_CHECK(open().restore(mark_of) == 2U);
    commit({6}, {.keep_last = 2});
    BOOST_CHECK(files() == (Names{"sim_2.h5", "sim_3.h5.damaged", "sim_4.h5.damaged",
                                  "sim_4.h5.damaged-2", "sim_5.h5.damaged", "sim_6.h5"}));
}

BOOST_AUTO_TEST_CASE(damage_on_one_rank_sends_all_to_the_next_iteration) {
    for_each_form([&] {
        commit({1, 2, 3});
        int mark = 0;
        const auto load = [&](const Reader& in) {
            if (mark = mark_of(in); is_last && mark == 3) {
                throw FormatError("the energy is negative");
            }
        };
        const std::string warning =
            standard_error_of([&] { BOOST_CHECK(open().restore(load) == 2U); });
        BOOST_CHECK_EQUAL(mark, 2);
        BOOST_CHECK(ids() == (Ids{1, 2}));
        if (rank == 0) {
            check_mentions(warning, {"iteration 3 is damaged", "set aside", "energy"});
        }
    });
    check_with_h5py(series, "assert f['damaged/3/x'][0] == 3 and f['header'].attrs['max_id'] == 2");
}

BOOST_AUTO_TEST_CASE(a_job_never_starts_over_in_silence) {
    commit({1, 2});
    cut_short(1);
    replace(2, "");
    check_fails_together<FormatError>([&] { open().restore(mark_of); },
                                      {"no iteration can be restored", "sim_2.h5", "empty"});
    BOOST_CHECK(ids() == (Ids{1, 2}));
}

BOOST_AUTO_TEST_CASE(other_errors_are_raised_at_once_and_move_nothing) {
    commit({1, 2, 3});
    cut_short(3);
    ParallelDataCollector out = open();
    check_fails_together<NotFoundError>(
        [&] { out.restore([](const Reader& in) { (void)in.read<int>("misspelt"); }); });
    // Damage on a lower rank must not hide the error of a higher one.
    const auto fail = [&](const Reader&) {
        is_last ? throw std::logic_error("a bug") : throw FormatError("damage");
    };
    check_fails_together<PeerError>([&] { out.restore(fail); }, {"a bug"});

    change(2, "del f['data/2/x']; f['data/2/x'] = np.array([b'ab'], 'V2')");
    check_fails_together<FormatError>([&] { out.restore(mark_of); }, {"does not read elements"});
    change(2, "f['header'].attrs['cisternFormat'] = 99");
    check_fails_together<FormatError>([&] { out.restore(mark_of); }, {"cisternFormat 99"});
    BOOST_CHECK(out.iterations() == (Ids{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(a_collective_call_in_the_callback_survives_a_failed_peer) {
    commit({1, 2, 3});
    ParallelDataCollector out = open(Access::read_only);
    const auto load = [&](const Reader& in) {
        if (is_last && mark_of(in) == 3) {
            throw FormatError("damage");
        }
        BOOST_CHECK_EQUAL(out.together([&] { return mark_of(in); }), 2);
        BOOST_CHECK_EQUAL(mark_of(out.read(1)), 1);
    };
    BOOST_CHECK(out.restore(load) == 2U);
    const auto refuse = [&](const Reader&) {
        if (is_last) {
            throw UsageError("the grid has another size");
        }
        (void)out.read(1);
    };
    check_fails_together<UsageError>([&] { out.restore(refuse); }, {"another size"});
    BOOST_CHECK(out.latest() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

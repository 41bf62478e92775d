/// \file
/// Named axes, as Cistern and netCDF's readers see them.

#include "write/collector/linked.hpp"

#include <cistern/openpmd.hpp>
#include <cistern/repack.hpp>

using namespace cistern;
using namespace test;

BOOST_FIXTURE_TEST_SUITE(dimensions, Linked)

BOOST_AUTO_TEST_CASE(netcdf_shows_axes_and_coordinates_also_after_a_repack) {
    series = directory / "all.h5";
    for (const std::uint64_t id : Ids{0, 1}) {  // A new file, then one that exists.
        commit_with(id, [&](Writer& step) {
            put_rows(step, "T", 4, {.dimensions = {"y", "x"}});
            put_line(step, "x", 4);
            put_line(step, "fine/p", 8, {.dimensions = {"x"}});
            put_line(step, "same/p", 4, {.dimensions = {"x"}});
            step.set_attribute("x", "units", "m");
        });
    }
    repack(MPI_COMM_WORLD, series, series, {.compression = Compression::gzip(), .checksum = true});
    for (const std::uint64_t id : Ids{0, 1}) {
        const Reader in = read(id);
        BOOST_CHECK(in.datasets() == (Names{"T", "fine/p", "same/p", "x"}));
        BOOST_CHECK(in.info("T").dimensions == (Names{"y", "x"}));
        BOOST_CHECK(in.info("x").dimensions == Names{"x"});
        BOOST_CHECK(in.attributes("T").empty());
        BOOST_CHECK(in.attributes("x") == Names{"units"});
        BOOST_CHECK(!in.contains("y"));
        check_throws<NotFoundError>([&] { (void)in.read<float>("y"); }, {"axis"});
        judge(series, id, python_call("check_named_axes"));
    }
}

BOOST_AUTO_TEST_CASE(changes_keep_the_scales_right) {
    for_each_form([&] {
        commit_with(0, [&](Writer& step) {
            put_rows(step, "T", 4, {.resizable = true, .dimensions = {"time", "x"}});
            put_line(step, "gone", 3, {.dimensions = {"z"}});
            put_line(step, "replaced", 5, {.dimensions = {"old"}});
            put_line(step, "x", 4);
        });
        const auto grow = [&](Writer& step) {
            put_rows(step, "T", 4);
            step.remove("gone");
            step.remove("x");
        };
        commit_with(0, grow, Access::read_write);
        const auto replace = [&](Writer& step) {
            put_line(step, "replaced", 4, {.dimensions = {"x"}});
            put_line(step, "time", 2 * static_cast<std::size_t>(ranks));
        };
        commit_with(0, replace, Access::append);
        BOOST_CHECK(read(0).datasets() == (Names{"T", "replaced", "time"}));
        judge(file(0), 0, python_call("check_changed_axes"));
        const auto cut = [&](Writer& step) { step.resize("T", {1, 4}); };
        check_fails_together<MismatchError>([&] { commit_with(0, cut, Access::read_write); },
                                            {"\"time\"", "\"T\""});
    });
}

BOOST_AUTO_TEST_CASE(rules_name_the_axes_of_datasets_that_they_fit) {
    const auto work = [&](Writer& step) {
        put_rows(step, "f/T", 4);
        put_rows(step, "f/own", 2, {.dimensions = {"y", "part"}});
        put_line(step, "f/x", 4);
        put_rows(step, "other", 4);
    };
    commit_with(0, work, Access::create,
                Options::parse(R"({"datasets": [{"pattern": "f/*", "dimensions": ["y", "x"]}]})"));
    const Reader in = read(0);
    BOOST_CHECK(in.info("f/T").dimensions == (Names{"y", "x"}));
    BOOST_CHECK(in.info("f/own").dimensions == (Names{"y", "part"}));
    BOOST_CHECK(in.info("other").dimensions.empty());
    check_throws<UsageError>([] { (void)Options::parse("dimensions = ['a/b']"); }, {"dimensions"});
}

BOOST_AUTO_TEST_CASE(contradictions_fail_on_all_ranks) {
    const auto beside_field = [&](const Work& work) {
        return [=, this] {
            commit_with(0, [&](Writer& step) {
                put_rows(step, "T", 4, {.dimensions = {"y", "x"}});
                work(step);
            });
        };
    };
    const auto with_line = [&](const char* name, std::size_t count, const Names& axes) {
        return beside_field(
            [=, this](Writer& step) { put_line(step, name, count, {.dimensions = axes}); });
    };
    check_fails_together<MismatchError>(with_line("p", 5, {"x"}), {"\"x\"", "4", "5"});
    check_fails_together<MismatchError>(with_line("x", 5, {}), {"\"x\"", "4", "5"});
    check_fails_together<MismatchError>(with_line("p", 4, {rank == 0 ? "x" : "z"}), {"dimensions"});
    check_fails_together<UsageError>(with_line("p", 4, {"y", "x"}), {"dimensions", "\"p\""});
    check_fails_together<UsageError>(with_line("p", 4, {""}), {"dimensions"});
    check_fails_together<UsageError>(with_line("x", 4, {"z"}), {"coordinates"});
    check_fails_together<UsageError>(with_line("x/p", 4, {}), {"coordinates"});
    check_fails_together<UsageError>(
        beside_field([](Writer& step) { step.set_attribute("x", "units", "m"); }), {"coordinates"});
    BOOST_CHECK(ids().empty());
}

BOOST_AUTO_TEST_CASE(openpmd_records_get_no_scales) {
    commit_with(0, [&](Writer& step) {
        openpmd::describe_iteration(step, {}, {});
        put_rows(step, "meshes/T", 4, {.dimensions = {"y", "x"}});
        put_rows(step, "T", 4, {.dimensions = {"y", "x"}});
    });
    check_with_h5py(file(0), python_call("check_meshes_have_no_scales"));
}

BOOST_AUTO_TEST_CASE(one_file_does_not_grow_as_datasets_with_named_axes_come_and_go) {
    series = directory / "all.h5";
    const DatasetOptions named{.dimensions = {"y", "x"}};
    const auto check_flat = [&](Access access, Options options, const auto& commit) {
        options.engine = Engine::direct;
        auto out = open(access, options);
        std::uintmax_t early = 0;
        for (std::uint64_t turn = 1; turn <= 40; ++turn) {
            commit(out, turn);
            early = turn == 10 ? file_size(series) : early;
        }
        on_first_rank([&] { BOOST_CHECK_LE(file_size(series), early + early / 2); });
    };
    commit_with(0, [&](Writer& step) { put_rows(step, "fixed", 3, named); });
    check_flat(Access::append, {.keep_last = 2}, [&](auto& out, std::uint64_t turn) {
        Writer step = out.begin(turn);
        put_rows(step, "g/u", 3, named);
        step.reuse("fixed", turn - 1);
        step.commit();
    });
    for (const Access access : {Access::create, Access::append}) {
        check_flat(access, {}, [&](auto& out, std::uint64_t /*turn*/) {
            Writer step = out.begin(41);
            put_rows(step, "u", 3, named);
            step.commit();
        });
    }
    check_flat(Access::append, {}, [&](auto& out, std::uint64_t /*turn*/) {
        Writer step = out.begin(41);
        put_line(step, "x", 3);  // New coordinates, so that `u` gets a new list.
        step.commit();
    });
    judge(series, 40, python_call("check_axes_in_a_group"));
    judge(series, 41, python_call("check_axes_and_coordinates"));
}

BOOST_AUTO_TEST_CASE(a_dataset_with_a_second_name_keeps_its_axes_when_the_first_goes) {
    series = directory / "all.h5";
    for (const std::uint64_t id : {0U, 1U}) {
        commit_with(id, [&](Writer& step) {
            put_rows(step, "g/u", 3, {.dimensions = {"y", "x"}});
        });
    }
    change(1, "f['data/1/kept'] = f['data/0/g']");
    open().remove(0);
    BOOST_CHECK(read(1).info("kept/u").dimensions == (Names{"y", "x"}));
}

BOOST_AUTO_TEST_CASE(an_iteration_whose_lists_of_scales_are_damaged_can_be_removed) {
    series = directory / "all.h5";
    commit_with(0, [&](Writer& step) { put_rows(step, "u", 3, {.dimensions = {"y", "x"}}); });
    commit({1});
    on_first_rank([&] {
        std::fstream bytes(series, std::ios::in | std::ios::out | std::ios::binary);
        const std::string all(std::istreambuf_iterator<char>(bytes), {});
        bytes.seekp(static_cast<std::streamoff>(all.find("GCOL") + 16)) << std::string(64, '\0');
    });
    open().remove(0);
    BOOST_CHECK(ids() == Ids{1});
}

BOOST_AUTO_TEST_SUITE_END()

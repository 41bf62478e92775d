/// \file
/// Linking to earlier iterations, and what keeps the originals as they are.

#include "write/collector/linked.hpp"
#include "write/series/removal.hpp"

#include <cistern/repack.hpp>
#include <cistern/unstructured.hpp>

using namespace cistern;
using namespace test;

namespace {

struct Reusing : Linked {
    void write_original(std::uint64_t id, int first = 1) const {
        commit_with(id, [&](Writer& step) {
            put_rows(step, "mesh/points", 3, {}, first);
            put_rows(step, "other", 2);
            step.set_attribute("mesh", "unit", "m");
        });
    }

    void reuse(std::uint64_t id, std::uint64_t from, const Options& options = {}) const {
        const auto work = [&](Writer& step) {
            put_rows(step, "u", 2);
            if (is_last) {
                step.reuse("mesh", from);
            }
        };
        commit_with(id, work, Access::create, options);
    }

    void check_mesh(const Reader& in) const {
        BOOST_CHECK(in.datasets() == (Names{"mesh/points", "u"}));
        BOOST_CHECK(in.groups() == Names{"mesh"});
        BOOST_CHECK(in.read<std::int32_t>("mesh/points") == rows(3));
        BOOST_CHECK(in.attributes("mesh") == Names{"unit"});
        BOOST_CHECK(in.attributes("").empty());
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(reusing, Reusing)

BOOST_AUTO_TEST_CASE(links_lead_straight_to_the_original) {
    for_each_form([&] {
        write_original(0);
        reuse(1, 0);
        reuse(2, 1);
        open().remove(1);
        check_mesh(read(2));
        check_with_h5py(file(2), python_call("check_link"));
    });
}

BOOST_AUTO_TEST_CASE(an_unstructured_mesh_is_read_through_its_link) {
    mesh::Cells cells;
    cells.push_back(mesh::CellType::line, std::vector{rank, rank + 1});
    const mesh::Unstructured rod(
        "rod", indexed(static_cast<std::uint64_t>(ranks) + 1, Ints{rank, rank + 1}).shared(),
        cells);
    const std::vector<double> points{1.0 * rank, rank + 1.0};
    for_each_form([&] {
        commit_with(0, [&](Writer& step) { rod.write(step, points, 1); });
        commit_with(1, [&](Writer& step) {
            step.reuse("rod", 0);
            rod.put_point_field(step, "u", borrow(points));
        });
        auto in = open(Access::read_only);
        const Reader file = in.read(1);
        BOOST_CHECK(mesh::describe_unstructured(file, "rod").point_fields == Names{"u"});
        BOOST_CHECK(mesh::read_share(file, "rod").points == points);
    });
}

BOOST_AUTO_TEST_CASE(named_axes_make_virtual_datasets_with_their_own_scales) {
    for_each_form([&] {
        commit_with(0, [&](Writer& step) {
            put_rows(step, "grid/100%", 4, {.dimensions = {"y", "x"}});
            put_line(step, "grid/x", 4);
            put_line(step, "z", 2);
            step.set_attribute("grid/100%", "units", "m");
        });
        for (const std::uint64_t id : Ids{1, 2}) {
            commit_with(id, [&](Writer& step) {
                step.reuse("grid", id - 1);
                step.reuse("z", id - 1);
                put_line(step, "u", 2, {.dimensions = {"z"}});
            });
        }
        open().remove(1);
        commit_with(
            2, [&](Writer& step) { put_line(step, "v", 2, {.dimensions = {"z"}}); },
            Access::append);
        BOOST_CHECK(read(2).read<std::int32_t>("grid/100%") == rows(4));
        BOOST_CHECK(read(2).info("grid/100%").dimensions == (Names{"y", "x"}));
        judge(file(2), 2, python_call("check_virtual_datasets"));
        const auto overwrite = [&](Writer& step) { put_line(step, "z", 2); };
        check_fails_together<UsageError>([&] { commit_with(2, overwrite, Access::read_write); },
                                         {"link"});
    });
}

BOOST_AUTO_TEST_CASE(the_original_cannot_be_removed_replaced_or_changed) {
    for_each_form([&] {
        write_original(0);
        reuse(1, 0);
        const auto refused = [&](std::uint64_t id, Access access, const Work& work,
                                 std::string_view why) {
            check_fails_together<UsageError>([&] { commit_with(id, work, access); }, {why});
        };
        const Work overwrite = [&](Writer& step) { put_rows(step, "mesh/points", 3); };
        const std::string_view why = "iteration 1 reuses";
        check_fails_together<UsageError>([&] { open().remove(0); }, {why});
        refused(0, Access::create, overwrite, why);
        for (const Access access : {Access::append, Access::read_write}) {
            refused(
                0, access, [](Writer& step) { step.remove("mesh"); }, why);
            refused(
                0, access, [&](Writer& step) { put_rows(step, "mesh/new", 1); }, why);
            refused(
                0, access, [](Writer& step) { step.set_attribute("mesh", "unit", 1); }, why);
            refused(1, access, overwrite, "link");
        }
        refused(0, Access::append, overwrite, why);
        commit_with(
            0, [&](Writer& step) { put_rows(step, "other", 5); }, Access::append);
        check_mesh(read(1));

        commit_with(
            1, [](Writer& step) { step.remove("mesh"); }, Access::append);
        BOOST_CHECK(read(1).datasets() == Names{"u"});
        open().remove(0);
        BOOST_CHECK(ids() == Ids{1});
    });
}

BOOST_AUTO_TEST_CASE(misuse_fails_on_all_ranks) {
    write_original(0);
    const auto with = [&](const Work& work) { return [=, this] { commit_with(5, work); }; };
    check_fails_together<NotFoundError>([&] { reuse(5, 3); }, {"iteration 3"});
    check_fails_together<NotFoundError>(with([](Writer& step) { step.reuse("no", 0); }),
                                        {"\"no\""});
    check_fails_together<UsageError>([&] { reuse(5, 5); }, {"before 5"});
    check_fails_together<MismatchError>(
        with([&](Writer& step) { step.reuse("mesh", rank == 0 ? 0 : 1); }), {"\"mesh\""});
    for (const char* name : {"mesh", "mesh/more"}) {
        check_fails_together<UsageError>(with([&](Writer& step) {
            step.reuse("mesh", 0);
            put_rows(step, name, 1);
        }));
    }
    commit_with(5, [](Writer& step) {
        step.reuse("mesh/points", 0);
        step.flush();
        step.remove("mesh");
    });
    BOOST_CHECK(read(5).datasets().empty());
}

BOOST_AUTO_TEST_CASE(a_changed_or_missing_original_is_damage) {
    for_each_form([&] {
        write_original(0);
        write_original(1);
        reuse(2, 1);
        const auto load = [](const Reader& in) { (void)in.read<std::int32_t>("mesh/points"); };
        change(1, "f['data/1/mesh/points'][0, 1] = 7");
        check_throws<FormatError>([&] { load(read(2)); }, {"iteration 1", "changed"});
        BOOST_CHECK(read(2).read<std::int32_t>("u") == rows(2));
        barrier();
        change(1, "del f['data/1']");
        if (series.extension().empty()) {
            on_first_rank([&] { std::filesystem::remove(file(1)); });
        }
        check_throws<FormatError>([&] { load(read(2)); }, {"iteration 1", "missing"});
        BOOST_CHECK(open().restore(load) == 0U);
    });
}

BOOST_AUTO_TEST_CASE(retention_spares_an_original_while_it_is_needed) {
    for_each_form([&] {
        auto out = open(Access::create, {.keep_last = 2});
        for (std::uint64_t id = 0; id < 8; ++id) {
            Writer step = out.begin(id);
            put_rows(step, "u", 2);
            if (id % 5 == 0) {
                put_rows(step, "mesh/points", 3);
            } else {
                step.reuse("mesh", id - 1);
            }
            step.commit();
            BOOST_CHECK(id != 5 || out.iterations() == (Ids{0, 4, 5}));
        }
        BOOST_CHECK(out.iterations() == (Ids{5, 6, 7}));
        BOOST_CHECK(cistern::series::removable(cistern::series::Catalog(series), {5, 6}) == Ids{6});
        BOOST_CHECK(cistern::series::removable(cistern::series::Catalog(series), {5, 6, 7}) ==
                    (Ids{6, 7, 5}));
        barrier();
        out.remove_after(4);
        BOOST_CHECK(out.iterations().empty());
    });
}

BOOST_AUTO_TEST_CASE(keep_last_does_not_count_an_iteration_whose_original_is_gone) {
    write_original(0);
    write_original(1);
    reuse(2, 1);
    on_first_rank([&] { std::filesystem::remove(file(1)); });
    auto out = open(Access::create, {.keep_last = 2});
    write_mark(out, 3);
    BOOST_CHECK(out.iterations() == (Ids{0, 2, 3}));
}

BOOST_AUTO_TEST_CASE(repacking_keeps_links_valid_and_a_copy_elsewhere_stands_alone) {
    write_original(0);
    reuse(1, 0);
    repack(MPI_COMM_WORLD, file(0), file(0),
           {.compression = Compression::gzip(), .checksum = true});
    check_mesh(read(1));
    repack(MPI_COMM_WORLD, file(1), directory / "copy/sim_1.h5", {});
    series = directory / "copy/sim";
    check_mesh(read(1));
}

BOOST_AUTO_TEST_CASE(a_lossy_copy_of_one_file_keeps_what_is_reused_exact) {
    series = directory / "all.h5";
    write_original(0);
    reuse(1, 0);
    const auto copy = directory / "copy/all.h5";
    repack(MPI_COMM_WORLD, series, copy, {.datasets = {{"*", {.store_as = type_of<short>()}}}});
    series = copy;
    const Reader in = read(1);
    check_mesh(in);
    BOOST_CHECK(in.info("mesh/points").type == type_of<std::int32_t>());
    BOOST_CHECK(in.info("u").type == type_of<short>());
}

BOOST_AUTO_TEST_CASE(a_lossy_copy_does_not_replace_what_is_reused) {
    write_original(0);
    const auto spare = directory / "spare.h5";
    repack(MPI_COMM_WORLD, file(0), spare, {});
    reuse(1, 0);
    const RepackOptions lossy{.datasets = {{"*", {.store_as = type_of<short>()}}}};
    BOOST_CHECK_THROW(repack(MPI_COMM_WORLD, spare, file(0), lossy), UsageError);
    check_mesh(read(1));
}

BOOST_AUTO_TEST_CASE(a_copy_does_not_take_in_a_changed_original) {
    write_original(0);
    reuse(1, 0);
    edit_with_h5py(file(0), "f['data/0/mesh/points'][0, 0] = 77");
    MPI_Barrier(MPI_COMM_WORLD);
    const auto copy = directory / "copy/sim_1.h5";
    BOOST_CHECK_THROW(repack(MPI_COMM_WORLD, file(1), copy, {}), FormatError);
    BOOST_CHECK(!std::filesystem::exists(copy));
}

BOOST_AUTO_TEST_CASE(a_large_field_in_subfiles_keeps_its_axes_and_fill_value) {
    constexpr std::size_t width = 1'500'000;
    const DatasetOptions options{.fill = -1, .dimensions = {"y", "x"}};
    commit_with(0, [&](Writer& step) { put_rows(step, "T", width, options); }, Access::create,
                {.engine = Engine::direct, .subfiles = 2});
    commit_with(1, [](Writer& step) { step.reuse("T", 0); });
    const Reader in = read(1);
    BOOST_CHECK(in.read<std::int32_t>("T") == rows(width));
    BOOST_CHECK(in.info("T").dimensions == options.dimensions);
    BOOST_CHECK(in.info("T").fill == to_value(-1));
    check_with_h5py(file(1), python_call("check_large_reuse"));
}

BOOST_AUTO_TEST_SUITE_END()

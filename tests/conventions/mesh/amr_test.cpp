#include "conventions/fixture.hpp"
#include "write/collector/harness.hpp"

#include <cistern/mesh.hpp>

#include <random>

namespace {

using namespace cistern;
using namespace cistern::mesh;
using Indices = std::vector<std::size_t>;

constexpr double ghost_value = -1;

AmrGrid grid_of(std::size_t axes) {
    return {std::vector<double>(axes, -1), std::vector<double>(axes, 0.5), {{2}, {4}}, "m"};
}

/// Uneven patches of three levels in no order, each in a slab of its own along the first axis.
std::vector<Patch> random_patches(std::size_t count, std::size_t axes, std::uint64_t largest = 5) {
    std::mt19937_64 random(count);
    std::vector<Patch> patches;
    for (std::size_t index = 0; index < count; ++index) {
        Box box{Shape::filled(axes, 0), Shape::filled(axes, 0)};
        for (std::size_t axis = 0; axis < axes; ++axis) {
            box.offset[axis] = axis == 0 ? index * largest : random() % 20;
            box.shape[axis] = 1 + random() % largest;
        }
        patches.push_back({random() % 3, box});
    }
    return patches;
}

/// A patch's array, in which each value tells its level, cell and component.
std::vector<double> array_of(const Patch& patch, std::uint64_t ghosts = 0,
                             std::uint64_t components = 1) {
    Shape outer = patch.box.shape;
    for (std::uint64_t& extent : outer) {
        extent += 2 * ghosts;
    }
    std::vector<double> values;
    for (std::uint64_t cell = 0; cell < outer.elements(); ++cell) {
        std::uint64_t code = 0;
        bool is_ghost = false;
        for (std::uint64_t axis = outer.size(), rest = cell; axis-- > 0; rest /= outer[axis]) {
            const std::uint64_t index = rest % outer[axis] - ghosts;
            is_ghost = is_ghost || index >= patch.box.shape[axis];
            code = code * 100'000 + patch.box.offset[axis] + index;
        }
        for (std::uint64_t component = 0; component < components; ++component) {
            values.push_back(is_ghost
                                 ? ghost_value
                                 : static_cast<double>(code * 100 + patch.level * 10 + component));
        }
    }
    return values;
}

void put_field(AmrWriter& amr, const char* name, const std::vector<Patch>& mine,
               std::uint64_t ghosts = 0, std::uint64_t components = 1,
               const DatasetOptions& options = {}) {
    amr.put(
        name, [&](std::size_t patch) { return copy(array_of(mine[patch], ghosts, components)); },
        {{ghosts}, components, "kg"}, options);
}

std::vector<Patch> by_level(std::vector<Patch> patches) {
    std::ranges::stable_sort(patches, {}, &Patch::level);
    return patches;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(amr, test::SeriesFixture)

BOOST_AUTO_TEST_CASE(patches_come_back_with_any_ghosts_and_components) {
    for (const std::size_t axes : {1U, 2U, 3U}) {
        const std::vector<Patch> all = random_patches(30, axes);
        const std::vector<Patch> mine = test::part_of(all);
        const Reader in = write([&](Writer& step) {
            AmrWriter amr(step, "run/amr", grid_of(axes), mine);
            put_field(amr, "plain", mine);
            put_field(amr, "ghosts", mine, 2, 1, {.chunks = Chunks{7}});
            step.flush();
            put_field(amr, "vector", mine, 0, 3);
            put_field(amr, "vector_ghosts", mine, 1, 2);
        });
        BOOST_CHECK((list(in) == std::vector<Entry>{{"run/amr", Kind::amr}}));

        const AmrReader amr(in, "run/amr");
        BOOST_CHECK(amr.patches() == by_level(all));
        BOOST_CHECK(amr.grid().spacing_of(2) == std::vector<double>(axes, 0.0625));
        BOOST_CHECK_EQUAL(amr.grid().unit, "m");
        BOOST_CHECK_EQUAL(amr.fields().size(), 4U);
        for (const AmrField& field : amr.fields()) {
            BOOST_CHECK_EQUAL(field.unit, "kg");
            for (std::size_t index = 0; index < amr.patches().size(); ++index) {
                const Patch& patch = amr.patches()[index];
                BOOST_CHECK(amr.read<double>(field.name, index) ==
                            array_of(patch, 0, field.components));
                const std::vector<double> expected = array_of(patch, index % 3, field.components);
                std::vector<double> array(expected.size(), ghost_value);
                amr.read_into(field.name, index, array, {index % 3});
                BOOST_CHECK(array == expected);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(patches_come_back_from_compressed_fields) {
    const std::vector<Patch> mine = test::part_of(random_patches(300, 3, 9));
    const Reader in = write([&](Writer& step) {
        AmrWriter amr(step, "amr", grid_of(3), mine);
        put_field(amr, "rho", mine, 2, 1, {.compression = test::gzip_or_none()});
    });
    const AmrReader amr(in, "amr");
    for (const std::size_t patch : amr.share()) {
        BOOST_CHECK(amr.read<double>("rho", patch) == array_of(amr.patches()[patch]));
    }
}

BOOST_AUTO_TEST_CASE(the_file_has_the_arrays_of_vtkhdf) {
    const std::vector<Patch> mine =
        test::part_of<Patch>({{1, {{2, 4}, {2, 3}}}, {0, {{0, 0}, {2, 4}}}, {1, {{0, 1}, {1, 1}}}});
    write([&](Writer& step) {
        AmrWriter amr(step, "amr", {{1, 2}, {0.5, 0.25}, {{2, 4}, {2}}}, mine);
        put_field(amr, "rho", mine, 1);
    });
    judge(test::python_call("check_layout"));
}

BOOST_AUTO_TEST_CASE(many_patches_take_little_more_space_than_their_data) {
    const std::vector<Patch> all = random_patches(10'000, 2, 16);
    const std::vector<Patch> mine = test::part_of(all);
    const Reader in = write([&](Writer& step) {
        AmrWriter amr(step, "amr", grid_of(2), mine);
        put_field(amr, "rho", mine, 1);
    });
    std::uint64_t bytes = 0;
    for (const Patch& patch : all) {
        bytes += patch.box.shape.elements() * sizeof(double);
    }
    BOOST_CHECK_LE(std::filesystem::file_size(directory / "sim_0.h5"), bytes + bytes / 10);

    const AmrReader amr(in, "amr");
    const Indices share = amr.share();
    std::uint64_t sum = 0;
    for (const std::size_t patch : share) {
        sum += patch + 1;
        BOOST_CHECK(amr.read<double>("rho", patch) == array_of(amr.patches()[patch]));
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    BOOST_CHECK_EQUAL(sum, all.size() * (all.size() + 1) / 2);
}

BOOST_AUTO_TEST_CASE(a_region_finds_the_patches_that_meet_it) {
    const Reader in = write([&](Writer& step) {
        const AmrWriter amr(step, "amr", {{0, 10}, {1, 1}, {{2}, {2}}},
                            test::part_of<Patch>({{0, {{0, 0}, {4, 4}}},
                                                  {0, {{0, 4}, {4, 4}}},
                                                  {1, {{2, 2}, {2, 2}}},
                                                  {1, {{4, 6}, {2, 4}}}}));
    });
    const AmrReader amr(in, "amr");
    BOOST_CHECK((amr.meeting(0, {{3, 3}, {1, 2}}) == Indices{0, 1}));
    BOOST_CHECK((amr.meeting(1, {{3, 3}, {1, 100}}) == Indices{2}));
    BOOST_CHECK(amr.meeting(1, {{3, 3}, {0, 1}}).empty());
    BOOST_CHECK(amr.meeting(2, {{0, 0}, {99, 99}}).empty());

    const double far = std::numeric_limits<double>::infinity();
    using Point = std::vector<double>;
    BOOST_CHECK((amr.meeting(Point{-far, -far}, {far, far}) == Indices{0, 1, 2, 3}));
    BOOST_CHECK((amr.meeting(Point{2, -far}, {2, far}) == Indices{0, 1, 3}));
    BOOST_CHECK((amr.meeting(Point{1.5, 11.5}, {1.5, 11.5}) == Indices{0, 2}));
    BOOST_CHECK(amr.meeting(Point{-2, 0}, {-1, 20}).empty());
    test::check_throws<UsageError>([&] { (void)amr.meeting(Point{1, 1}, {0, 2}); }, {"corner"});
    test::check_throws<UsageError>([&] { (void)amr.meeting(3, {{0, 0}, {1, 1}}); }, {"below 3"});
}

BOOST_AUTO_TEST_CASE(a_hierarchy_replaces_an_older_one_whole) {
    const std::vector<Patch> before = test::part_of(random_patches(9, 2));
    write([&](Writer& step) {
        AmrWriter amr(step, "amr", grid_of(2), before);
        put_field(amr, "old", before);
    });
    const std::vector<Patch> after = test::part_of<Patch>({{0, {{0, 0}, {2, 2}}}});
    const Reader in = write(
        [&](Writer& step) {
            AmrWriter amr(step, "amr", {{0, 0}, {1, 1}}, after);
            put_field(amr, "new", after);
        },
        Access::append);
    BOOST_CHECK((in.datasets() ==
                 std::vector<std::string>{"amr/level_0/boxes", "amr/level_0/cell_data/new"}));
    BOOST_CHECK_EQUAL(AmrReader(in, "amr").grid().levels(), 1U);
}

BOOST_AUTO_TEST_CASE(bad_arguments_fail_on_all_ranks) {
    const Patch good{0, {{test::rank() * 2, 0}, {2, 2}}};
    const auto with = [&](const AmrGrid& grid, const Patch& patch) -> Work {
        return [=](Writer& step) {
            const bool is_bad = test::is_last_rank();
            const AmrWriter amr(step, "amr", is_bad ? grid : grid_of(2), {is_bad ? patch : good});
        };
    };
    check_refused(with(grid_of(2), {3, good.box}), {"patch 0", "level below 3"});
    check_refused(with(grid_of(2), {0, {{0}, {2}}}), {"patch 0", "2 axes"});
    check_refused(with(grid_of(2), {0, {{0, 0}, {0, 2}}}), {"has cells"});
    check_refused(with(grid_of(2), {0, {{1LL << 31, 0}, {1, 2}}}), {"2^31"});
    check_refused(with({{0, 0}, {1, 0}}, good), {"positive spacing"});
    check_refused(with({{0, 0}, {1, 1}, {{0}}}, good), {"at least 1"});

    const std::vector<float> four(4);
    const auto putting = [&](const char* field, const PatchLayout& layout) -> Work {
        return [=](Writer& step) {
            AmrWriter amr(step, "amr", grid_of(2), {good});
            amr.put(
                field, [&](std::size_t) { return copy(four); }, layout);
        };
    };
    check_refused(putting("rho", {.ghosts = {1}}), {"amr/rho", "patch 0", "16 elements"});
    check_refused(putting("rho", {.components = 0}), {"component"});
    check_refused(putting("a/b", {}), {"slash"});
}

BOOST_AUTO_TEST_CASE(ranks_must_agree, *test::needs_ranks(2)) {
    const std::vector<Patch> mine{{0, {{test::rank() * 2, 0}, {2, 2}}}};
    check_refused<MismatchError>(
        [&](Writer& step) {
            const AmrWriter amr(step, "amr",
                                test::is_last_rank() ? AmrGrid{{0, 0}, {1, 1}} : grid_of(2), mine);
        },
        {"of 1", "of 3"});
    check_refused<MismatchError>(
        [&](Writer& step) {
            AmrWriter amr(step, "amr", grid_of(2), mine);
            if (test::is_last_rank()) {
                put_field(amr, "rho", mine);
            }
        },
        {"rho"});
}

BOOST_AUTO_TEST_CASE(parts_that_do_not_fit_together_are_damage) {
    const auto open = [&](const std::string& change) {
        test::barrier();
        const Reader in =
            made_by_h5py(test::python_call("write_one_level") + "\na = f['amr']\n" + change);
        return AmrReader(in, "amr");
    };
    test::check_throws<NotFoundError>([&] { (void)open("").read<double>("T", 0); }, {"\"T\""});
    test::check_throws<FormatError>([&] { open("a['level_0/boxes'][0, 1] = 4"); }, {"[5]"});
    test::check_throws<FormatError>([&] { open("a['level_0/boxes'][0, 0] = -1"); }, {"not a box"});
    test::check_throws<FormatError>([&] { open("a.attrs['levels'] = 2"); }, {"2 levels"});
    test::check_throws<MismatchError>([&] { open("a.attrs['mesh_type'] = 1"); }, {"mesh_type"});
}

BOOST_AUTO_TEST_SUITE_END()

#include "conventions/fixture.hpp"

#include <cistern/openpmd.hpp>

#include <cmath>

namespace {

using namespace cistern;
using namespace cistern::openpmd;
using Boxes = std::vector<Box>;

const Grid plane{.axes = {{"y", 0.5, -1}, {"x", 2, 10, 0.5}}, .unit_si = 1e-6};
constexpr Quantity field_strength{{.length = 1, .mass = 1, .time = -3, .current = -1}, 1e3, 0.25};

/// A row for each rank.
void put_meshes(Writer& step) {
    const std::vector<float> row(3, static_cast<float>(test::rank()));
    put_mesh(step, "rho", copy(row), joined({1, 3}), plane);
    put_mesh(step, "E/x", copy(row), joined({1, 3}), plane, field_strength);
    put_constant_mesh(step, "E/y", 7.0F, {test::size(), 3}, plane, field_strength);
}

/// Rank r has x from 10 r to 10 r + 10, as patches of two particles and of one. Rank 1 has none.
void write_electrons(Writer& step) {
    const double edge = 10.0 * test::rank();
    std::vector<double> x;
    std::vector<Patch> patches;
    if (test::rank() != 1) {
        x = {edge, edge + 4, edge + 9};
        patches = {{2, {{"x", edge, edge + 5}}}, {1, {{"x", edge + 5, edge + 10}}}};
    }
    Species electrons(step, "electrons", x.size(), 1e-3);
    electrons.put_position("x", borrow(x));
    electrons.put("weighting", borrow(x));
    electrons.put("id", copy(std::vector<int>(x.begin(), x.end())));
    electrons.put_constant("charge", -1.0, {{.time = 1, .current = 1}, 1.6e-19});
    electrons.write_patches(patches);
}

/// Collective. Runs `script` in the Python that has the validator and the viewer.
void check_with_openpmd_tools(const std::filesystem::path& path, const std::string& script) {
    test::run_python(path, script, test::openpmd_python());
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(openpmd_files, test::SeriesFixture)

BOOST_AUTO_TEST_CASE(attributes_are_those_of_the_standard) {
    const Reader in = write([](Writer& step) {
        describe_iteration(step, {.time = 3, .dt = 0.5, .unit_si = 1e-15}, {.author = "A. Uthor"});
        put_meshes(step);
        write_electrons(step);
    });
    judge(test::python_call("check_layout"));
    const Component stored = Component::of_mesh(in, "E/x");
    const Component constant = Component::of_mesh(in, "E/y");
    const Box own{{test::rank(), 1}, {1, 2}};
    BOOST_CHECK(!stored.is_constant() && constant.is_constant());
    BOOST_CHECK(stored.quantity() == field_strength && constant.quantity() == field_strength);
    BOOST_CHECK(stored.read<int>(own) == std::vector(2, test::rank()));
    BOOST_CHECK(constant.read<double>(own) == std::vector(2, 7.0));
    BOOST_CHECK_EQUAL(Component::of_species(in, "electrons", "charge").read<int>().at(2), -1);
    test::check_throws<UsageError>([&] { (void)constant.read<int>({{0, 2}, {1, 2}}); }, {"E/y"});
    test::check_throws<NotFoundError>([&] { (void)Component::of_mesh(in, "E/z"); }, {"E/z"});
}

BOOST_AUTO_TEST_CASE(one_file_passes_the_validator_and_loads_in_the_viewer,
                     *test::needs_ranks(4) * test::needs_openpmd_python()) {
    ParallelDataCollector series(MPI_COMM_WORLD, directory / "all.h5", Access::create);
    for (const std::uint64_t id : {0U, 1U}) {
        auto step = series.begin(id);
        describe_iteration(step, {.time = static_cast<double>(id)});
        put_meshes(step);
        put_constant_mesh(step, "modes", 1.0, {1, 2, 2},
                          {{{"r"}, {"z"}}, 1, Geometry::theta_mode, "m=1;imag=+"});
        if (id == 0) {
            write_electrons(step);
            Species ions(step, "ions", 0);
            ions.put_position("x", copy(std::span<float>()));
            ions.write_patches({{0, {{"x", 0, 1}}}});
        }
        step.commit();
    }
    series.close();
    check_with_openpmd_tools(directory / "all.h5", test::python_call("view_one_file"));
}

BOOST_AUTO_TEST_CASE(openpmd_api_reads_attributes_of_every_type,
                     *test::needs_ranks(4) * test::needs_openpmd_python()) {
    (void)write([](Writer& step) {
        describe_iteration(step, {});
        put_meshes(step);
        write_electrons(step);
        for (const char* path : {"", "meshes/E", "meshes/rho", "particles/electrons/weighting"}) {
            const auto set_numbers = [&]<class... T>(T... /*types*/) {
                (step.set_attribute(path, "one " + type_of<T>().name(), T(3)), ...);
                (step.set_attribute(path, "two " + type_of<T>().name(), std::vector{T(3), T(4)}),
                 ...);
            };
            set_numbers(std::int8_t(), std::int16_t(), std::int32_t(), std::int64_t(),
                        std::uint8_t(), std::uint16_t(), std::uint32_t(), std::uint64_t(), 0.0F,
                        0.0, 0.0L, std::complex<float>(), std::complex<double>(),
                        std::complex<long double>());
            step.set_attribute(path, "yes", true);
            step.set_attribute(path, "no", false);
            step.set_attribute(path, "text", "plain");
            step.set_attribute(path, "unit", "µm");
            step.set_attribute(path, "texts", std::vector{"a", "bcd"});
        }
    });
    check_with_openpmd_tools(directory, test::python_call("check_attributes_with_the_api"));
}

BOOST_AUTO_TEST_CASE(particles_without_meshes_load_in_the_viewer,
                     *test::needs_ranks(1) * test::needs_openpmd_python()) {
    write([](Writer& step) {
        describe_iteration(step, {});
        write_electrons(step);
    });
    check_with_openpmd_tools(directory, test::python_call("view_particles_alone"));
}

BOOST_AUTO_TEST_CASE(meshes_without_particles_load_in_the_viewer,
                     *test::needs_ranks(1) * test::needs_openpmd_python()) {
    write([](Writer& step) {
        describe_iteration(step, {});
        put_meshes(step);
    });
    check_with_openpmd_tools(directory, test::python_call("view_meshes_alone"));
}

BOOST_AUTO_TEST_CASE(a_region_gets_only_the_patches_that_overlap_it) {
    const Reader in = write(write_electrons);
    const auto near = [&](double begin, double end) {
        return rows_near(in, "electrons", {{"x", begin, end}});
    };
    BOOST_CHECK(near(0, 5) == (Boxes{{{0}, {2}}}));
    BOOST_CHECK(near(5, 20) == (Boxes{{{2}, {1}}}));
    BOOST_CHECK(near(4, 6) == (Boxes{{{0}, {3}}}));
    BOOST_CHECK(near(-9, 0).empty() && near(10, 20).empty() && near(3, 3).empty());
    if (test::size() > 2) {
        BOOST_CHECK(near(9, 21) == (Boxes{{{2}, {3}}}));
    }
    const Shape all = in.info("particles/electrons/position/x").shape;
    BOOST_CHECK(rows_near(in, "electrons", {}) == (Boxes{{{0}, all}}));
    test::check_throws<NotFoundError>(
        [&] {
            (void)rows_near(in, "electrons", {{"y", 0, 1}});
        },
        {"y"});
    test::check_throws<NotFoundError>([&] { (void)rows_near(in, "ions", {}); }, {"ions"});
}

BOOST_AUTO_TEST_CASE(rounding_loses_no_particle_at_a_patchs_end) {
    const double begin = -1e6;
    const double end = 0.1;
    const double x = std::nextafter(end, 0);
    BOOST_CHECK_LT(begin + (end - begin), x);
    const Reader in = write([&](Writer& step) {
        Species species(step, "s", 1);
        species.put_position("x", copy(std::array{x}));
        species.write_patches({{1, {{"x", begin, end}}}});
    });
    BOOST_CHECK_EQUAL(rows_near(in, "s", {{"x", x, 1}}).size(), 1);
}

BOOST_AUTO_TEST_CASE(rewriting_leaves_no_stale_patches) {
    write(write_electrons);
    const Reader in = write(
        [](Writer& step) {
            Species electrons(step, "electrons", 0);
            electrons.put_position("x", copy(std::span<double>()));
            electrons.write_patches({});
        },
        Access::append);
    BOOST_CHECK(!in.contains("particles/electrons/particlePatches"));
    BOOST_CHECK(rows_near(in, "electrons", {}).empty());
}

BOOST_AUTO_TEST_CASE(one_ranks_mistake_fails_all) {
    const std::array<float, 1> one{};
    const auto with_mesh = [&](const char* name, const Grid& grid) {
        return [&one, name, grid](Writer& step) {
            if (test::is_last_rank()) {
                put_mesh(step, name, borrow(one), joined({1, 1}), grid);
            }
        };
    };
    check_refused(with_mesh("E field", plane), {"E field", "letters, digits and _"});
    check_refused(with_mesh("E/x/y", plane), {"x/y"});
    check_refused(with_mesh("E", {{{"x"}}}), {"1 axes", "received 2"});
    check_refused(with_mesh("E", {{{"y"}, {"x", 1, 0, 1}}}), {"position", "\"x\""});
    check_refused(with_mesh("E", {{{"r"}}, 1, Geometry::theta_mode}), {"parameters"});

    const auto with_patches = [](std::vector<Patch> patches) {
        if (!test::is_last_rank()) {
            patches = {{1, {{"x", 0, 1}}}};
        }
        return [patches](Writer& step) { Species(step, "s", 1).write_patches(patches); };
    };
    check_refused(with_patches({}), {"patches of 1 particles, received 0"});
    check_refused(with_patches({{1, {{"x", 1, 0}}}}), {"ascending", "1 to 0"});
    check_refused(with_patches({{1, {{"x", 0, 1}, {"x", 0, 1}}}}), {"x twice"});
    check_refused(with_patches({{1, {{"x", 0, 1}}}, {0, {{"y", 0, 1}}}}), {"x, received y"});
    if (test::size() > 1) {
        check_refused(with_patches({{1, {{"y", 0, 1}}}}), {"another rank's axes"});
    }
    check_refused(
        [&](Writer& step) {
            Species(step, "s", test::is_last_rank() ? 2 : 1).put("id", borrow(one));
        },
        {"particles/s/id", "2", "1"});
}

BOOST_AUTO_TEST_CASE(others_patches_may_be_constant_unordered_and_in_another_unit) {
    (void)made_by_h5py(test::python_call("write_foreign_patches"));
    const Reader in = Series::open(directory / "foreign.h5").read(7);
    BOOST_CHECK(rows_near(in, "good", {{"z", 1500, 1600}}) == (Boxes{{{2}, {2}}}));
    BOOST_CHECK(rows_near(in, "good", {{"z", 900, 1100}}) == (Boxes{{{2}, {4}}}));
    BOOST_CHECK(rows_near(in, "bare", {{"z", 0, 1}}) == (Boxes{{{0}, {6}}}));
    test::check_throws<FormatError>([&] { (void)rows_near(in, "bad", {}); }, {"bad", "overlaps"});
}

BOOST_AUTO_TEST_CASE(patches_that_do_not_tile_the_rows_are_refused_for_every_region) {
    const Reader in = made_by_h5py(test::python_call("write_patches_that_do_not_tile"));
    for (const char* species : {"late", "gap", "short", "twice", "long", "empty"}) {
        for (const double x : {0.0, 3.0, 99.0}) {
            test::check_throws<FormatError>(
                [&] {
                    (void)rows_near(in, species, {{"x", x, x + 1}});
                },
                {species, "6 particles"});
        }
    }
}

BOOST_AUTO_TEST_CASE(a_constant_without_a_shape_has_that_of_its_neighbours) {
    const Reader in = made_by_h5py(test::python_call("write_constants_without_shapes"));
    BOOST_CHECK_EQUAL(Component::of_mesh(in, "E/y").shape(), (Shape{2, 3}));
    BOOST_CHECK(Component::of_mesh(in, "alone").read<int>() == std::vector{7});
    BOOST_CHECK(Component::of_species(in, "e", "mass").read<int>() == std::vector(4, 7));
    BOOST_CHECK_EQUAL(Component::of_species(in, "e", "particlePatches/offset/x").shape(), Shape{1});
}

BOOST_AUTO_TEST_CASE(the_standards_example_file_reads, *test::needs_data()) {
    const Reader in =
        Series::open(test::data_directory() / "openpmd/example-femm-thetaMode.h5").read(1);
    const Component constant = Component::of_mesh(in, "B/t");
    BOOST_CHECK_EQUAL(constant.shape(), (Shape{1, 47, 47}));
    BOOST_CHECK(constant.read<double>() == std::vector(47 * 47, 0.0));
    const Component stored = Component::of_mesh(in, "B/z");
    BOOST_CHECK(stored.read<double>() == in.read<double>("meshes/B/z"));
    BOOST_CHECK((stored.quantity() == Quantity{{.mass = 1, .time = -2, .current = -1}}));
}

BOOST_AUTO_TEST_SUITE_END()

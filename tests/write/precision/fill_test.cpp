/// \file
/// What unwritten elements read as, from a dataset's creation through all later changes.

#include "write/collector/harness.hpp"

#include <cmath>

using namespace cistern;
using namespace test;

namespace {

struct Fills : Run {
    /// Each rank writes one short row, and later commits add to the dataset, cut it and grow it.
    void check_through_changes(DatasetOptions options, const Options& settings = {}) {
        options.fill = -7;
        const bool is_resizable = options.resizable.value_or(false);
        Shape shape{9, 300};
        Ints expected(shape.elements(), -7);
        const auto add_rows = [&](Writer& step, int column) {
            step.write("x", numbers(5, 10 * rank), placed(shape, {2 * rank, column}, {1, 5}),
                       options);
            for (int other = 0; other < ranks; ++other) {
                std::ranges::copy(numbers(5, 10 * other), &expected[2 * other * 300 + column]);
            }
        };
        const auto commit = [&](Access access, const Work& work) {
            const Stored stored = write(0, work, access, settings);
            stored.has("x", shape, expected);
            stored.h5py("assert it['x'].fillvalue == -7");
        };
        commit(Access::create, [&](Writer& step) {
            add_rows(step, 3);
            add_rows(step, 10);
        });
        commit(Access::read_write, [&](Writer& step) { add_rows(step, 200); });
        commit(Access::create, [&](Writer& step) {
            std::ranges::fill(expected, -7);
            step.declare<int>("x", shape, options);
        });
        commit(Access::read_write, [&](Writer& step) { add_rows(step, 0); });
        for (const std::uint64_t rows : is_resizable ? Ids{1, 11} : Ids{}) {
            shape[0] = rows;
            expected.resize(shape.elements(), -7);
            commit(Access::read_write, [&](Writer& step) { step.resize("x", shape); });
        }
        commit(Access::read_write, [&](Writer& step) { add_rows(step, 295); });
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fill_values, Fills)

BOOST_AUTO_TEST_CASE(gaps_read_as_the_fill_value_through_all_changes) {
    for (const char* name : {"sim", "all.h5"}) {
        series = directory / name;
        check_through_changes({});
        check_through_changes({.chunks = Chunks::none()});
        check_through_changes({.chunks = Chunks{4, 16}, .resizable = true});
    }
    // The direct engine has filters with every HDF5.
    check_through_changes({.chunks = Chunks{4, 16}, .resizable = true},
                          {.engine = has_filters() ? engine_under_test() : Engine::direct,
                           .compression = Compression::gzip(),
                           .checksum = true});
}

BOOST_AUTO_TEST_CASE(the_fill_value_takes_the_datasets_type) {
    const Options rules = Options::parse(R"({"datasets": [
        {"pattern": "u", "fill": 18446744073709551615}, {"pattern": "i", "fill": -9223372036854775807},
        {"pattern": "*", "fill": "nan"}]})");
    const auto work = [&](Writer& step) {
        step.declare<std::uint64_t>("u", {3});
        step.declare<std::int64_t>("i", {});
        step.declare<float>("f", {2});
        step.declare<bool>("b", {2});
        step.declare<float>("none", {0});
        step.declare<std::array<int, 2>>("pair", {2}, {.fill = std::array{1, 2}});
        step.write("whole", std::vector<double>{1}, joined(),
                   {.store_as = type_of<float>(), .fill = 0.1});
    };
    const Stored stored = write(0, work, Access::create, rules);
    BOOST_CHECK(stored->info("whole").fill == to_value(0.1F));
    BOOST_CHECK(!stored->info("b").fill);
    BOOST_CHECK(std::isnan(stored->read<float>("f").at(1)));
    stored.h5py(python_call("check_fill_values"));
}

BOOST_AUTO_TEST_CASE(a_number_to_fill_with_is_recorded_for_netcdf) {
    const auto work = [](Writer& step) {
        step.declare<double>("x", {2}, {.store_as = type_of<float>(), .fill = -999});
        step.declare<int>("zero", {2}, {.fill = 0});
        step.declare<std::array<int, 2>>("pair", {2}, {.fill = std::array{1, 2}});
        step.declare<int>("own", {2}, {.fill = 1});
        step.set_attribute("own", "_FillValue", 2);
        step.declare<int>("without", {2}, {.fill = 1});
        step.remove_attribute("without", "_FillValue");
    };
    for (const Access access : {Access::create, Access::append}) {
        const Stored stored = write(0, work, access);
        BOOST_CHECK(stored->attribute<Value>("x", "_FillValue") == to_value(-999.0F));
        BOOST_CHECK_EQUAL(stored->attribute<int>("own", "_FillValue"), 2);
        for (const char* name : {"zero", "pair", "without"}) {
            BOOST_CHECK(stored->attributes(name).empty());
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()

/// \file
/// `store_as`, `tolerance` and `significant_bits` on their way to a file.

#include "write/collector/harness.hpp"

#include <cmath>
#include <cstdlib>

using namespace cistern;
using namespace test;

namespace {

using Doubles = std::vector<double>;

/// A tenth of each number.
Doubles tenths(const Ints& numbers) {
    Doubles values;
    std::ranges::transform(numbers, std::back_inserter(values), [](int n) { return n / 10.0; });
    return values;
}

const DatasetOptions as_float{.store_as = type_of<float>()};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(smaller, Run)

BOOST_AUTO_TEST_CASE(blocks_of_every_kind_are_converted_and_the_callers_array_is_untouched) {
    const Shape whole{45, 61, 37};
    const Tile tile(whole);
    Shape padded = tile.box.shape;
    std::ranges::for_each(padded, [](auto& extent) { extent += 2; });
    Doubles ghosted(padded.elements(), 1e300);  // The ghost cells would not fit.
    const Doubles values = tenths(numbers_in(whole, tile.box));
    auto value = values.begin();
    for (const std::size_t position : positions(padded, {{1, 1, 1}, tile.box.shape})) {
        ghosted[position] = *value++;
    }
    const Doubles before = ghosted;
    const Block block = tiled(tile.grid, tile.box.shape).within(padded, {1, 1, 1});

    const Stored stored = write(0, [&](Writer& step) {
        step.write("float", ghosted, block, as_float);
        BOOST_CHECK_EQUAL(step.stats().bytes_in, values.size() * sizeof(double));
        step.write("flat", ghosted, joined(tile.box.shape).within(padded, {1, 1, 1}).flattened(),
                   as_float);
        step.write("rounded", ghosted, block, {.chunks = Chunks{7, 9, 11}, .tolerance = 0.3});
        step.write("bits", ghosted, block, {.store_as = type_of<float>(), .significant_bits = 5});
        step.write("half", values, tiled(tile.grid, tile.box.shape),
                   {.store_as = Type::floating_point(2)});
        step.write("scalar", Doubles{0.1}, scalar(), as_float);
        step.write("short", Ints{rank}, joined(), {.store_as = type_of<std::int16_t>()});
        step.write("complex", std::vector<std::complex<double>>{{0.1, 2}}, joined(),
                   {.store_as = type_of<std::complex<float>>()});
    });
    BOOST_CHECK(ghosted == before);
    stored.h5py(python_call("check_stored_forms"));
}

BOOST_AUTO_TEST_CASE(rules_pass_over_integers_and_the_call_beats_them) {
    const Options options = Options::parse(R"(
        significant_bits = 2
        [[datasets]]
        pattern = "p/*"
        store_as = "float32"
        tolerance = 0.123456789012)");
    const std::vector<std::int64_t> ids{(std::int64_t{1} << 60) + 1};
    const auto work = [&](Writer& step) {
        step.write("p/id", ids);
        step.write("p/name", Names{"a"});
        step.write("p/x", Doubles{1.3});
        step.write("p/exact", Doubles{1.3}, joined(),
                   {.store_as = type_of<double>(), .tolerance = 0});
        step.write("y", Doubles{1.3});
        step.write("n", ids, joined(), {.tolerance = 100});
    };
    write(0, work, Access::create, options).h5py(python_call("check_rules"));
}

BOOST_AUTO_TEST_CASE(the_environment_cannot_turn_loss_on) {
    const char* const set = std::getenv("CISTERN_OPTIONS");
    const std::string old = set != nullptr ? set : "";
    const std::string lossy =
        "\ntolerance = 1\nfill = 3\n[[datasets]]\npattern = 'x'\n"
        "store_as = 'float32'\nsignificant_bits = 1";
    setenv("CISTERN_OPTIONS", (old + lossy).c_str(), 1);
    const std::string warnings = standard_error_of([&] {
        write(0, [](Writer& step) {
            step.write("x", Doubles{1.3});
        }).h5py("assert it['x'][0] == 1.3 and it['x'].fillvalue == 0 and not it['x'].attrs");
    });
    setenv("CISTERN_OPTIONS", old.c_str(), 1);
    if (rank == 0) {
        check_mentions(warnings,
                       {"store_as is ignored", "tolerance is ignored", "significant_bits is"});
    }
}

BOOST_AUTO_TEST_CASE(later_blocks_keep_the_record_true) {
    const DatasetOptions options{
        .resizable = true, .store_as = type_of<float>(), .tolerance = 0.25};
    const Doubles one(is_last ? 1 : 0, 1.3);
    write(0, [&](Writer& step) {
        step.declare<double>("x", {0}, options);
        step.flush();
        step.write("x", one);
    });
    const auto add = [&](const DatasetOptions& asked) {
        return write(
            0, [&](Writer& step) { step.write("x", one, joined(), asked); }, Access::read_write);
    };
    add({.store_as = type_of<float>(), .tolerance = 100});
    add({.store_as = type_of<float>(), .tolerance = 0.125});
    add(as_float).h5py(python_call("check_added_rows"));
    check_fails_together<MismatchError>([&] { add({}); }, {"float32", "float64"});
}

BOOST_AUTO_TEST_CASE(bad_settings_and_values_fail_on_all_ranks_and_leave_no_file) {
    const auto check_refused = [&](const DatasetOptions& options, std::string_view cause) {
        const Doubles values(50000, is_last ? 1e300 : 1);
        const auto work = [&](Writer& step) {
            step.put("x", borrow(values), tiled({1, ranks}, {25000, 2}), options);
        };
        check_fails_together<UsageError>([&] { write(0, work); }, {"\"x\"", cause});
        BOOST_CHECK(files().empty());
    };
    check_refused(as_float, "rank " + std::to_string(ranks - 1) + ": dataset \"x\": the value 1");
    check_refused({.store_as = type_of<int>()}, "does not fit int32");
    check_refused({.store_as = Type::string(8)}, "store_as");
    check_refused({.store_as = type_of<std::complex<double>>()}, "store_as");
    check_refused({.tolerance = -1}, "tolerance");
    check_refused({.tolerance = NAN}, "tolerance");
    check_refused({.significant_bits = 0}, "significant_bits");
    check_refused({.store_as = type_of<float>(), .significant_bits = 30}, "23 bits");
    check_refused({.tolerance = 1, .significant_bits = 3}, "choose one");
    check_refused({.store_as = type_of<float>(), .fill = 1e300}, "fill");
    check_refused({.fill = true}, "fill");
    check_refused({.fill = Value{type_of<double>(), {}, {}}}, "fill");
    for (const std::string bad : {"store_as = 'real'", "tolerance = -1", "tolerance = '1,5'",
                                  "tolerance = inf", "significant_bits = 2.5", "fill = true"}) {
        check_throws<UsageError>([&] { (void)Options::parse(bad); },
                                 {bad.substr(0, bad.find(' '))});
    }
}

BOOST_AUTO_TEST_CASE(ranks_must_agree, *needs_peers()) {
    const auto work = [&](Writer& step) {
        step.write("x", Doubles{1}, joined(), {.tolerance = is_last ? 0.5 : 0.25});
    };
    check_fails_together<MismatchError>([&] { write(0, work); },
                                        {"tolerance 0.5", "tolerance 0.25"});
}

BOOST_AUTO_TEST_SUITE_END()

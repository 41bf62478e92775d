#include "conventions/fixture.hpp"

#include <cistern/bigint.hpp>
#include <cistern/ragged.hpp>

#ifdef CISTERN_HAS_GMP
#include <cistern/gmp.hpp>
#endif
#if __has_include(<boost/multiprecision/cpp_int.hpp>)
#include <cistern/cpp_int.hpp>
#define CISTERN_HAS_CPP_INT
#endif

#include <random>

namespace {

using namespace cistern;
using Signed = __int128_t;
using Unsigned = __uint128_t;

constexpr Signed two_to_64 = Signed{1} << 64U;
constexpr auto lowest = static_cast<Signed>(Unsigned{1} << 127U);

/// For a type without a bound: values around every limb's edge, random ones, and rows of them.
template <class T>
void check_unbounded(const test::SeriesFixture& series) {
    std::vector<T> edges{0};
    for (const unsigned bits : {63U, 64U, 127U, 128U, 1000U}) {
        const T power = T(1) << bits;
        edges.insert(edges.end(), {power - 1, power, -power, -power - 1});
    }
    std::mt19937 random(5);
    std::vector<T> drawn(200);
    for (T& value : drawn) {
        for (auto words = random() % 12; words > 0; --words) {
            value = (value << 32U) + (random() % 2 == 0 ? 0 : random());
        }
        value *= random() % 2 == 0 ? 1 : -1;
    }
    Ragged<T> rows;
    rows.push_back({T(test::rank()), -(T(1) << 200U)});
    rows.push_back({});

    const Reader in = series.write([&](Writer& step) {
        write_bigint(step, "edges", test::part_of(edges));
        write_bigint(step, "drawn", test::part_of(drawn));
        write_ragged(step, "rows", rows);
    });
    BOOST_CHECK(read_bigint<T>(in, "edges") == edges);
    BOOST_CHECK(read_bigint<T>(in, "drawn") == drawn);
    BOOST_CHECK(read_ragged<T>(in, "rows", in.share("rows/segments")) == rows);
    series.judge(test::python_call("check_edges"));
    series.check_refused(
        [](Writer& step) {
            write_bigint(step, "huge",
                         std::vector<T>{T(1) << (test::is_last_rank() ? 1U << 22U : 0)});
        },
        {"huge", "at most 65536 limbs, received 65537"});
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(bigint, test::SeriesFixture)

BOOST_AUTO_TEST_CASE(ranks_agree_on_the_fewest_limbs_and_on_the_sign) {
    const std::vector<Unsigned> wide{0, 7, 1, Unsigned{1} << 64U, ~Unsigned{0}};
    const std::vector<Signed> mixed{-1, 5, 0, Signed{1} << 63U};
    const std::vector<Signed> extremes{lowest, -(lowest + 1)};
    const Reader in = write([&](Writer& step) {
        write_bigint(step, "wide", test::part_of(wide));
        write_bigint(step, "mixed", test::part_of(mixed));
        write_bigint(step, "extremes", test::part_of(extremes));
        write_bigint(step, "narrow", std::vector{two_to_64 - 1});
        write_bigint(step, "zeros", std::array<Signed, 1>{});
        write_bigint(step, "none", std::vector<Signed>{});
    });
    test::for_each_range(wide, [&](const Box& box, const std::vector<Unsigned>& expected) {
        BOOST_CHECK(read_bigint<Unsigned>(in, "wide", box) == expected);
    });
    BOOST_CHECK(read_bigint<Signed>(in, "mixed") == mixed);
    BOOST_CHECK(read_bigint<Signed>(in, "extremes") == extremes);
    BOOST_CHECK(read_bigint<Signed>(in, "none").empty());
    judge(test::python_call("check_limbs"));
    test::check_throws<MismatchError>([&] { (void)read_bigint<Signed>(in, "wide"); },
                                      {"wide", "cannot hold element 4"});
    test::check_throws<MismatchError>([&] { (void)read_bigint<Unsigned>(in, "mixed"); },
                                      {"mixed", "cannot hold element 0"});
    test::check_throws<UsageError>(
        [&] {
            (void)read_bigint<Signed>(in, "mixed", {{3}, {2}});
        },
        {"mixed", "[2] at [3]"});
}

BOOST_AUTO_TEST_CASE(an_array_may_have_several_axes_and_options) {
    const Signed own = two_to_64 * test::rank();
    const Reader in = write([&](Writer& step) {
        write_bigint(step, "table", std::vector{own, -own - 1}, tiled({1, test::size()}, {2, 1}),
                     {.chunks = Chunks{2, 1}});
    });
    BOOST_CHECK_EQUAL(bigint_shape(in, "table"), (Shape{2, test::size()}));
    BOOST_CHECK(read_bigint<Signed>(in, "table", {{1, test::rank()}, {1, 1}}) ==
                std::vector{-own - 1});
    BOOST_CHECK_EQUAL(in.info("table/Limb_0").chunks, (Shape{2, 1}));
}

BOOST_AUTO_TEST_CASE(rewriting_leaves_no_stale_limb_or_sign) {
    const auto narrow = [](Writer& step) { write_bigint(step, "a", std::vector<Signed>{3}); };
    const auto wide = [](Writer& step) { write_bigint(step, "a", std::vector{lowest, lowest}); };
    for (const Access access : {Access::append, Access::read_write}) {
        write([&](Writer& step) {
            wide(step);
            step.write("other", std::array{1});
        });
        write(narrow, access);
        judge(test::python_call("check_narrow_beside_other"));
    }
    write([&](Writer& step) {
        wide(step);
        narrow(step);
    });
    judge(test::python_call("check_narrow"));
}

BOOST_AUTO_TEST_CASE(mistakes_fail_on_all_ranks) {
    const std::vector<Signed> one{1};
    check_refused([&](Writer& step) { write_bigint(step, "/", one); }, {"needs a name"});
    check_refused(
        [&](Writer& step) {
            write_bigint(step, "a", one, joined(), {.resizable = test::is_last_rank()});
        },
        {"\"a\"", "cannot be resizable"});
    if (test::size() > 1) {
        check_refused<MismatchError>(
            [&](Writer& step) { write_bigint(step, test::is_last_rank() ? "left" : "right", one); },
            {"left", "right"});
    }
}

BOOST_AUTO_TEST_CASE(arkoudas_groups_open) {
    const Reader in = made_by_h5py(test::python_call("write_as_arkouda"));
    const auto read = [&](const char* name) { return read_bigint<Signed>(in, name); };
    BOOST_CHECK(read("bits3") == (std::vector<Signed>{7, 5}));
    BOOST_CHECK(read("bits64") == (std::vector<Signed>{two_to_64 - 1, 5}));
    BOOST_CHECK(read("bits70") == (std::vector<Signed>{64 * two_to_64 - 1, 5 * two_to_64 + 5}));
    BOOST_CHECK(read("old") == (std::vector<Signed>{1, two_to_64 + 2}));
    test::check_throws<MismatchError>([&] { read("bits500"); }, {"cannot hold"});
    test::check_throws<FormatError>([&] { read("short"); }, {"short", "Limb_1"});
    test::check_throws<FormatError>([&] { read("lacking"); }, {"lacking", "Limb_1"});
    test::check_throws<UnsupportedError>([&] { read("absurd"); }, {"absurd", "NumLimbs"});
    test::check_throws<MismatchError>([&] { read("plain"); }, {"plain", "big integers"});
    test::check_throws<NotFoundError>([&] { read("missing"); }, {"missing"});
}

#ifdef CISTERN_HAS_GMP
BOOST_AUTO_TEST_CASE(gmp_integers_survive) { check_unbounded<mpz_class>(*this); }
#endif

#ifdef CISTERN_HAS_CPP_INT
namespace mp = boost::multiprecision;

BOOST_AUTO_TEST_CASE(boost_integers_survive) { check_unbounded<mp::cpp_int>(*this); }

BOOST_AUTO_TEST_CASE(boosts_fixed_widths_refuse_what_they_cannot_hold) {
    const std::vector<mp::int256_t> values{0, (mp::int256_t(1) << 128U) - 2, -1,
                                           mp::int256_t(1) << 128U};
    const Reader in = write([&](Writer& step) { write_bigint(step, "a", test::part_of(values)); });
    BOOST_CHECK(read_bigint<mp::int256_t>(in, "a") == values);
    BOOST_CHECK(read_bigint<mp::uint128_t>(in, "a", {{1}, {1}}).front() == values[1]);
    for (const int index : {2, 3}) {
        test::check_throws<MismatchError>(
            [&] {
                (void)read_bigint<mp::uint128_t>(in, "a", {{index}, {1}});
            },
            {"cannot hold"});
    }
}
#endif

BOOST_AUTO_TEST_SUITE_END()

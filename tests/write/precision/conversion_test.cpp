/// \file
/// The bounds of rounding and converting, on numbers of every magnitude.

#include "write/precision/conversion.hpp"
#include "support/support.hpp"

#include <cistern/error.hpp>

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

using namespace cistern;
using namespace test;

namespace {

template <class T>
using Limits = std::numeric_limits<T>;

template <class To, class From>
std::vector<To> converted(const std::vector<From>& given, const DatasetOptions& options) {
    const auto form = precision::choose_form(type_of<From>(), options, {}, "x");
    const precision::Conversion conversion(type_of<From>(), form);
    std::vector<To> stored(given.size());
    const auto* const in = reinterpret_cast<const std::byte*>(given.data());
    const auto view = layout::View::dense({given.size()}, sizeof(From));
    if (!precision::Conversion::make(type_of<From>(), form)) {
        std::copy_n(in, given.size() * sizeof(To), reinterpret_cast<std::byte*>(stored.data()));
        return stored;
    }
    conversion.check(in, view);
    conversion.apply(in, view, reinterpret_cast<std::byte*>(stored.data()),
                     layout::View::dense({given.size()}, sizeof(To)));
    return stored;
}

template <class T>
auto bits_of(T value) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
}

/// The extremes, random bits, and numbers around `scale`. Their count is odd.
template <class T>
std::vector<T> all_kinds(double scale) {
    std::vector<T> values{Limits<T>::signaling_NaN()};
    for (const T value : {T{0}, Limits<T>::denorm_min(), Limits<T>::min(), Limits<T>::max(),
                          Limits<T>::infinity(), Limits<T>::quiet_NaN()}) {
        values.insert(values.end(), {value, -value});
    }
    std::mt19937_64 random(7);
    for (int index = 0; index < 1500; ++index) {
        values.push_back(std::bit_cast<T>(static_cast<decltype(bits_of(T{}))>(random())));
        values.push_back(static_cast<T>(scale / 4 * (static_cast<double>(random() % 801) - 400)));
    }
    return values;
}

/// Checks that every finite value is within `bound(value)`, and that the others keep their bits.
template <class T, class Bound>
void check_within(const std::vector<T>& given, const std::vector<T>& stored, Bound bound) {
    const auto is_right = [&](T value, T rounded) {
        return std::isfinite(value)
                   ? std::abs(static_cast<long double>(rounded) - value) <= bound(value)
                   : bits_of(value) == bits_of(rounded);
    };
    const auto wrong = std::ranges::mismatch(given, stored, is_right);
    if (wrong.in1 != given.end()) {
        BOOST_ERROR(*wrong.in1 << " became " << *wrong.in2);
    }
    BOOST_CHECK_EQUAL(given.size(), stored.size());
}

using Floats = std::tuple<float, double>;

}  // namespace

BOOST_AUTO_TEST_SUITE(conversion)

BOOST_AUTO_TEST_CASE_TEMPLATE(a_tolerance_holds_for_every_value, T, Floats) {
    for (const double tolerance : {0.0, 5e-324, 1e-310, 1e-300, 1e-45, 3e-42, 1e-38, 1e-3, 0.25,
                                   1.0, 3e7, 1e31, 3e38, 1e300, Limits<double>::max()}) {
        BOOST_TEST_CONTEXT(tolerance) {
            const std::vector<T> given = all_kinds<T>(tolerance);
            check_within(given, converted<T>(given, {.tolerance = tolerance}),
                         [&](T) { return tolerance; });
        }
    }
    const auto stored =
        converted<T>(std::vector<T>{0.375, 0.625, -0.125, -100.75}, {.tolerance = 0.4});
    BOOST_CHECK(stored == (std::vector<T>{0.5, 0.5, 0, -101}));
    BOOST_CHECK(!std::signbit(stored[2]));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(significant_bits_round_to_nearest, T, Floats) {
    const std::vector<T> given = all_kinds<T>(1.1);
    for (int bits = 1; bits <= 52; ++bits) {
        BOOST_TEST_CONTEXT(bits) {
            const std::vector<T> stored = converted<T>(given, {.significant_bits = bits});
            check_within(given, stored,
                         [&](long double value) { return std::ldexp(std::abs(value), -bits - 1); });
            const auto is_rounded = [&](T value, T rounded) {
                const int shift = std::isnormal(value) ? bits - std::ilogb(value) : 0;
                const long double nearest = std::ldexp(
                    std::nearbyint(std::ldexp(static_cast<long double>(value), shift)), -shift);
                return !std::isnormal(value) || std::abs(nearest) > Limits<T>::max() ||
                       rounded == nearest;
            };
            BOOST_CHECK(std::ranges::equal(given, stored, is_rounded));
        }
    }
}

BOOST_AUTO_TEST_CASE(the_programs_rounding_mode_changes_nothing_and_is_kept) {
    std::fesetround(FE_UPWARD);
    const auto stored = converted<double>(std::vector{0.1}, {.tolerance = 0.5});
    BOOST_CHECK_EQUAL(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
    BOOST_CHECK_EQUAL(stored.at(0), 0);
}

BOOST_AUTO_TEST_CASE(nothing_is_rounded_to_the_fill_value_or_away_from_it) {
    const std::vector given{-999.9, -999.2, -1000.1, 3.3};
    BOOST_CHECK(converted<double>(given, {.tolerance = 0.5, .fill = -999.9}) ==
                (std::vector{-999.9, -999.0, -1000.0, 3.0}));
    BOOST_CHECK(converted<double>(given, {.tolerance = 0.5, .fill = -999}) ==
                (std::vector{-1000.0, -999.2, -1000.0, 3.0}));
    BOOST_CHECK(
        converted<float>(std::vector{-999.9, 1.01},
                         {.store_as = type_of<float>(), .significant_bits = 3, .fill = -999.9}) ==
        (std::vector{-999.9F, 1.0F}));
    BOOST_CHECK(converted<float>(std::vector{1e20},
                                 {.store_as = type_of<float>(), .tolerance = 0.1, .fill = 1e20}) ==
                std::vector{1e20F});
}

BOOST_AUTO_TEST_CASE(a_narrower_type_turns_no_data_into_the_fill_value) {
    const std::vector given{-999.00001, -999.0, -998.99999};
    BOOST_CHECK(
        converted<float>(given, {.store_as = type_of<float>(), .fill = -999}) ==
        (std::vector{std::nextafter(-999.0F, -1e3F), -999.0F, std::nextafter(-999.0F, 0.0F)}));
    BOOST_CHECK(converted<double>(std::vector{-999.9F, 0.5F},
                                  {.store_as = type_of<double>(), .fill = -999.9}) ==
                (std::vector{-999.9, 0.5}));
}

BOOST_AUTO_TEST_CASE(the_extremes_of_numbers_are_found_wherever_they_lie) {
    for (std::size_t place = 0; place < 35; ++place) {
        std::vector<float> numbers{-999, -999, -7, 8, 1e20F, NAN, INFINITY, -INFINITY};
        numbers.resize(35, 1);
        std::ranges::rotate(numbers, numbers.begin() + static_cast<std::ptrdiff_t>(place));
        precision::Extremes extremes;
        extremes.add(type_of<float>(), std::as_bytes(std::span(numbers)).data(), numbers.size());
        BOOST_CHECK((extremes.known() == std::vector<long double>{-999, -7, 8, 1e20F}));
    }
}

BOOST_AUTO_TEST_CASE(a_narrower_type_keeps_the_tolerance_or_is_refused) {
    const DatasetOptions options{.store_as = type_of<float>(), .tolerance = 0x1p-10};
    std::vector<double> given{-1e-5};
    while (given.back() * 1.001 > -32768) {
        given.push_back(given.back() * 1.001);
    }
    const std::vector<float> stored = converted<float>(given, options);
    check_within(given, {stored.begin(), stored.end()}, [](double) { return 0x1p-10; });
    check_throws<UsageError>([&] { converted<float>(std::vector{1e6 + 0.01}, options); },
                             {"1000000.01", "float32", "tolerance"});
}

BOOST_AUTO_TEST_CASE(a_complex_number_as_a_whole_is_within_the_tolerance) {
    using Complex = std::complex<double>;
    const std::vector<Complex> given{{0.49, 0.49}, {7.3, -2.26}};
    const auto stored = converted<Complex>(given, {.tolerance = 0.5});
    BOOST_CHECK(stored == (std::vector<Complex>{{0.5, 0.5}, {7.5, -2.5}}));
}

BOOST_AUTO_TEST_CASE(a_value_that_does_not_fit_is_an_error_wherever_it_lies) {
    const auto check_refused = [](auto value, auto stored) {
        for (const std::size_t position : {0, 3, 9002}) {
            std::vector<decltype(value)> given(9003);
            given[position] = value;
            check_throws<UsageError>(
                [&] {
                    converted<decltype(stored)>(given, {.store_as = type_of<decltype(stored)>()});
                },
                {"does not fit"});
        }
    };
    check_refused(-0x1.ffffffp127, float{});
    check_refused(1.5, int{});
    check_refused(std::nan(""), int{});
    check_refused(-1, unsigned{});
    check_refused(128, std::int8_t{});
    check_refused((1 << 24) + 1, float{});
    check_refused(Limits<std::uint64_t>::max(), double{});
    BOOST_CHECK(converted<float>(std::vector{0x1.fffffefp127, -HUGE_VAL, 1e-300},
                                 {.store_as = type_of<float>()}) ==
                (std::vector{Limits<float>::max(), -HUGE_VALF, 0.0F}));
    check_throws<UsageError>([] {
        converted<std::uint16_t>(std::vector{65520.0}, {.store_as = Type::floating_point(2)});
    });
}

BOOST_AUTO_TEST_SUITE_END()

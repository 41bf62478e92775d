/// \file
/// Every kind of element, from the `Writer` to h5py and back through the `Reader`.

#include "conventions/fixture.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace {

using namespace cistern;

struct Inner {
    std::int16_t code;
    std::complex<double> amplitude;

    friend bool operator==(const Inner&, const Inner&) = default;
};

struct Padded {
    bool alive;
    std::array<double, 2> position;
    Inner inner;
    char tag;

    friend bool operator==(const Padded&, const Padded&) = default;
};

/// Its description is wrong.
struct Overlapping {
    int value;
};

}  // namespace

template <>
struct cistern::TypeOf<Overlapping> {
    static Type get() {
        return compound<Overlapping>(
            {field("a", &Overlapping::value), field("b", &Overlapping::value)});
    }
};

template <>
struct cistern::TypeOf<Inner> {
    static Type get() {
        return compound<Inner>(
            {field("code", &Inner::code), field("amplitude", &Inner::amplitude)});
    }
};

template <>
struct cistern::TypeOf<Padded> {
    static Type get() {
        return compound<Padded>({field("alive", &Padded::alive),
                                 field("position", &Padded::position),
                                 field("inner", &Padded::inner), field("tag", &Padded::tag)});
    }
};

namespace {

/// Two values in every form that an element can take: spread over the ranks, as a scalar, as an
/// empty dataset, and as attributes.
template <class T>
struct Sample {
    std::string name;
    T first;
    T second;

    void put(Writer& step) const {
        const std::vector<T> both{first, second};
        const std::vector<T> mine = test::part_of(both);
        const std::vector<T> one{second};
        const std::vector<T> none;
        step.put(name + "/array", copy(mine));
        step.put(name + "/scalar", copy(one), scalar());
        step.put(name + "/empty", copy(none));
        step.set_attribute(name, "scalar", second);
        step.set_attribute(name, "array", both);
    }

    void check(const Reader& in) const {
        const std::vector<T> both{first, second};
        BOOST_CHECK_MESSAGE(in.read<T>(name + "/array") == both &&
                                in.read<T>(name + "/scalar") == std::vector<T>{second} &&
                                in.read<T>(name + "/empty").empty() &&
                                in.attribute<T>(name, "scalar") == second &&
                                in.attribute<std::vector<T>>(name, "array") == both,
                            name << " does not read back");
    }
};

template <class T>
Sample<T> extremes(const char* name) {
    return {name, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
}

template <class... T>
void round_trip(const test::SeriesFixture& series, const Sample<T>&... samples) {
    const Reader in = series.write([&](Writer& step) { (samples.put(step), ...); });
    (samples.check(in), ...);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(types, test::SeriesFixture)

BOOST_AUTO_TEST_CASE(numbers_are_their_numpy_types) {
    const long double fine = 1 + std::ldexp(1.0L, -60);
    round_trip(*this, Sample<bool>{"bool", false, true}, Sample<char>{"char", 'a', 'z'},
               extremes<std::int8_t>("i1"), extremes<std::uint8_t>("u1"),
               extremes<std::int16_t>("i2"), extremes<std::uint16_t>("u2"),
               extremes<std::int32_t>("i4"), extremes<std::uint32_t>("u4"),
               extremes<long long>("i8"), extremes<std::uint64_t>("u8"), extremes<float>("f4"),
               extremes<double>("f8"), Sample<long double>{"g", -2, fine},
               Sample<std::complex<float>>{"F", {1, 2}, {-3, 0.5}},
               Sample<std::complex<double>>{"D", {1, 2}, {-3, 0.1}},
               Sample<std::complex<long double>>{"G", {1, 2}, {-3, fine}});
    judge(test::python_call("check_numbers", {{"char_is_signed", std::is_signed_v<char>}}));
}

BOOST_AUTO_TEST_CASE(structs_are_structured_arrays) {
    round_trip(
        *this,
        Sample<Padded>{"s", {true, {1, 2}, {-3, {4, 5}}, 'a'}, {false, {6, 7}, {8, {9, 10}}, 'b'}});
    judge(test::python_call("check_structs"));
}

BOOST_AUTO_TEST_CASE(padding_is_stored_as_zeros) {
    std::vector<Inner> structs(1);
    std::memset(static_cast<void*>(structs.data()), 0xAB, sizeof(Inner));
    structs[0].code = 0;
    structs[0].amplitude = {};
    std::vector<long double> numbers(1);
    std::memset(numbers.data(), 0xAB, sizeof(long double));
    numbers[0] = 0;
    write([&](Writer& step) {
        step.write("structs", structs);
        step.write("numbers", numbers);
    });
    judge(test::python_call("check_padding"));
}

BOOST_AUTO_TEST_CASE(arrays_are_subarrays) {
    using Triple = std::array<float, 3>;
    const std::vector<Triple> both{{1, 2, 3}, {4, 5, 6}};
    const Reader in = write([&](Writer& step) {
        step.write("v", test::part_of(both));
        step.set_attribute("v", "one", both[1]);
        step.set_attribute("v", "both", both);
    });
    BOOST_CHECK(in.read<Triple>("v") == both);
    BOOST_CHECK(in.attribute<Triple>("v", "one") == both[1]);
    BOOST_CHECK(in.attribute<std::vector<Triple>>("v", "both") == both);
    judge(test::python_call("check_arrays"));
}

BOOST_AUTO_TEST_CASE(strings_take_the_longest_length_of_any_rank) {
    const std::vector<std::string> texts{"x", "", "µm", "the longest, on the last rank"};
    const Reader in = write([&](Writer& step) {
        step.write("texts", test::part_of(texts));
        step.write("blank", std::vector<std::string>{""});
        step.write("none", std::vector<std::string>{});
        step.set_attribute("texts", "empty", "");
        step.set_attribute("texts", "unit", "µm");
        step.set_attribute("texts", "list", texts);
    });
    BOOST_CHECK(in.read<std::string>("texts") == texts);
    BOOST_CHECK(in.read<std::string>("none").empty());
    BOOST_CHECK_EQUAL(in.attribute<std::string>("texts", "empty"), "");
    BOOST_CHECK_EQUAL(in.attribute<std::string>("texts", "unit"), "µm");
    BOOST_CHECK(in.attribute<std::vector<std::string>>("texts", "list") == texts);
    judge(test::python_call("check_texts"));
}

BOOST_AUTO_TEST_CASE(attributes_may_exceed_64_KiB) {
    std::vector<double> numbers(10000);
    std::iota(numbers.begin(), numbers.end(), 0);
    const std::string text(102400, 'x');
    const Reader in = write([&](Writer& step) {
        step.write("group/dataset", std::array{1});
        for (const char* path : {"", "group", "group/dataset"}) {
            step.set_attribute(path, "numbers", numbers);
            step.set_attribute(path, "text", text);
        }
        step.set_file_attribute("numbers", numbers);
        step.set_file_attribute("text", text);
    });
    BOOST_CHECK(in.attribute<std::vector<double>>("group/dataset", "numbers") == numbers);
    BOOST_CHECK(in.file_attribute<std::string>("text") == text);
    judge(test::python_call("check_large_attributes"));
}

BOOST_AUTO_TEST_CASE(data_that_one_rank_cannot_even_describe_fails_all) {
    const auto refused = [&](const Work& work, std::string_view cause) {
        check_refused(
            [&](Writer& step) {
                if (test::is_last_rank()) {
                    work(step);
                }
            },
            {"\"x\"", cause});
    };
    const std::vector<std::string> huge{
        std::string(test::is_last_rank() ? (64U << 20U) + 1 : 0, 'a')};
    refused([&](Writer& step) { step.write("x", huge); }, "67108865");
    refused([&](Writer& step) { step.put("x", copy(huge)); }, "67108865");
    refused([&](Writer& step) { step.put("x", std::vector(huge)); }, "67108865");
    refused([&](Writer& step) { step.set_attribute("", "x", huge[0]); }, "67108865");
    refused([&](Writer& step) { step.set_file_attribute("x", huge); }, "67108865");

    const Buffer null{type_of<int>(), nullptr, 3};
    const char* const no_text = nullptr;
    const Buffer endless{type_of<int>(), reinterpret_cast<const std::byte*>(&null),
                         ~std::size_t{0}};
    refused([&](Writer& step) { step.put("x", copy(null)); }, "null pointer");
    refused([&](Writer& step) { step.put("x", copy(endless)); }, "2^62");
    refused([&](Writer& step) { step.set_attribute("", "x", null); }, "null pointer");
    refused([&](Writer& step) { step.set_attribute("", "x", no_text); }, "null pointer");
    refused([&](Writer& step) { step.write("x", std::vector{"a", no_text}); }, "null pointer");

    refused([](Writer& step) { step.declare<Overlapping>("x", {1}); }, "overlap");
    refused([](Writer& step) { step.put("x", std::vector<Overlapping>(1)); }, "overlap");
    refused([](Writer& step) { step.set_attribute("", "x", Overlapping()); }, "overlap");
}

BOOST_AUTO_TEST_SUITE_END()

/// \file
/// Element types, strings, scalars and attributes, as the Reader and h5py see them.

#include "write/collector/harness.hpp"

#include <cstring>
#include <limits>

using namespace cistern;
using namespace test;

namespace {

struct Sample {
    std::int8_t kind;
    double weight;
    std::array<std::int16_t, 3> cell;
};

}  // namespace

template <>
struct cistern::TypeOf<Sample> {
    static Type get() {
        return compound<Sample>({field("kind", &Sample::kind), field("weight", &Sample::weight),
                                 field("cell", &Sample::cell)});
    }
};

namespace {

template <class T>
void add_extremes(std::vector<Value>& values) {
    values.push_back(
        to_value(std::array{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()}));
}

template <class... Types>
std::vector<Value> extremes() {
    std::vector<Value> values;
    (add_extremes<Types>(values), ...);
    return values;
}

/// What the ranks give when each gives `value`.
Value repeated(const Value& value, int ranks) {
    Value all{value.type, {value.shape[0] * ranks}, {}};
    for (int i = 0; i < ranks; ++i) {
        all.bytes.insert(all.bytes.end(), value.bytes.begin(), value.bytes.end());
    }
    return all;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(values, Run)

BOOST_AUTO_TEST_CASE(numbers_of_every_type_keep_it) {
    std::vector<Value> values =
        extremes<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                 std::uint16_t, std::uint32_t, std::uint64_t, float, double>();
    values.push_back(to_value(std::array{std::complex<float>(1, -2)}));
    values.push_back(to_value(std::array{std::complex<double>(0.1, 1e300)}));
    const Stored stored = write(0, [&](Writer& step) {
        for (const Value& value : values) {
            step.write(value.type.name(), Buffer{value.type, value.bytes.data(), value.shape[0]});
            step.set_attribute(value.type.name(), "same", value);
        }
        step.write("bits", std::vector<bool>{false, true});
    });
    for (const Value& value : values) {
        stored.has(value.type.name(), repeated(value, ranks));
        BOOST_CHECK(stored->attribute<Value>(value.type.name(), "same") == value);
    }
    stored.has("bits", repeated(values[0], ranks));
    stored.h5py(python_call("check_numbers"));
}

BOOST_AUTO_TEST_CASE(long_double_keeps_every_bit) {
    const long double fine = 1 + 0x1p-60L;
    const std::complex<long double> pair(fine, -fine);
    const Stored stored = write(0, [&](Writer& step) {
        // Bytes that hold no value differ between the ranks, which still agree.
        long double dirty = 0;
        std::memset(&dirty, rank + 1, sizeof dirty);
        dirty = fine;
        step.write("real", std::span(&dirty, 1));
        step.write("scalar", std::span(&dirty, 1), scalar());
        step.write("complex", std::array{pair});
        step.set_attribute("", "real", dirty);
        step.set_attribute("", "complex", pair);
    });
    BOOST_CHECK(stored->read<long double>("real") == std::vector(ranks, fine));
    BOOST_CHECK(stored->read<long double>("scalar") == std::vector(1, fine));
    BOOST_CHECK(stored->read<std::complex<long double>>("complex") == std::vector(ranks, pair));
    BOOST_CHECK(stored->attribute<long double>("", "real") == fine);
    stored.h5py(python_call("check_long_doubles"));
}

BOOST_AUTO_TEST_CASE(structs_are_stored_with_zeros_for_padding) {
    std::vector<Sample> samples(2);
    std::memset(samples.data(), 0x55 + rank, 2 * sizeof(Sample));
    for (Sample& sample : samples) {
        sample.kind = -3;
        sample.weight = 0.5;
        sample.cell = {1, 2, 3};
    }
    const Stored stored = write(0, [&](Writer& step) {
        step.write("samples", samples, joined(), {.chunks = Chunks({2})});
        step.write("cells", member(samples, &Sample::cell));
        step.set_attribute("samples", "first", samples[0]);
    });
    BOOST_CHECK(std::as_bytes(std::span(samples))[1] == static_cast<std::byte>(0x55 + rank));
    BOOST_CHECK_EQUAL(stored->info("samples").type, type_of<Sample>());
    BOOST_CHECK_EQUAL(stored->read<Sample>("samples").back().cell[2], 3);
    stored.h5py(python_call("check_structs"));
}

BOOST_AUTO_TEST_CASE(string_datasets_take_the_longest_length_of_any_rank) {
    const auto of_rank = [](int k) {
        return k == 2 ? Names() : Names{"", std::string(3UL * k, 'x') + "µ"};
    };
    Names expected;
    for (int other = 0; other < ranks; ++other) {
        std::ranges::copy(of_rank(other), std::back_inserter(expected));
    }
    const Stored stored = write(0, [&](Writer& step) {
        step.write("plain", of_rank(rank));
        step.put("packed", of_rank(rank), joined(), {.compression = gzip_or_none()});
        step.write("blank", Names{""});
    });
    BOOST_CHECK(stored->read<std::string>("plain") == expected);
    BOOST_CHECK(stored->read<std::string>("packed") == expected);
    BOOST_CHECK(stored->read<std::string>("blank") == Names(ranks));
    stored.h5py(
        "assert list(it['plain'].asstr()[:2]) == ['', 'µ']\n"
        "assert it['packed'].asstr()[-1] == '" +
        expected.back() + "'");
}

BOOST_AUTO_TEST_CASE(scalars_need_one_rank_and_ignore_filters) {
    const Stored stored =
        write(0,
              [&](Writer& step) {
                  step.write("all", Ints{7}, scalar());
                  step.write("last", is_last ? Ints{8} : Ints(), scalar());
                  if (is_last) {
                      step.put("text", Names{"done"}, scalar());
                  }
                  step.declare<std::int32_t>("declared", {});
              },
              Access::create, {.compression = Compression::gzip(), .checksum = true});
    stored.has("all", Shape(), {7});
    stored.has("last", Shape(), {8});
    stored.has("declared", Shape(), {0});
    stored.h5py("assert it['text'].asstr()[()] == 'done' and it['all'].compression is None");
}

BOOST_AUTO_TEST_CASE(attributes_go_on_datasets_groups_the_iteration_and_the_file) {
    const Stored stored = write(4, [&](Writer& step) {
        step.set_attribute("fields/E", "early", 1.5F);
        step.write("fields/E", Ints{rank});
        step.set_attribute("/fields/", "flag", true);
        step.set_attribute("", "empty", std::vector<double>());
        step.set_attribute("", "rank " + std::to_string(rank), rank);
        step.set_attribute("", "twice", 1);
        step.set_attribute("", "twice", "second");
        if (is_last) {
            step.set_attribute("new/group", "µ/x", Ints{1, 2});
            step.set_file_attribute("author", "me");
        }
    });
    BOOST_CHECK_EQUAL(stored->attributes("").size(), 2 + ranks);
    BOOST_CHECK(stored->groups() == (Names{"fields", "new", "new/group"}));
    stored.h5py(python_call("check_attributes"));
}

BOOST_AUTO_TEST_CASE(attributes_with_the_same_bytes_keep_their_own_types_and_shapes) {
    const std::vector<Value> values{to_value(0), to_value(0U), to_value(0.F), to_value(Ints{0}),
                                    to_value(1)};
    constexpr std::size_t owners = 12;
    constexpr std::size_t names = 40;  // So many are indexed.
    const auto expected = [&](std::size_t owner, std::size_t name) -> const Value& {
        return values[(owner + name) % values.size()];
    };
    const Stored stored = write(0, [&](Writer& step) {
        // Ranks take the names in different orders, and go back and forth between the owners.
        for (std::size_t turn = 0; turn < names * owners; ++turn) {
            const std::size_t name = (turn / 2 + 7 * rank) % names;
            const std::size_t owner = turn / (2 * names) * 2 + turn % 2;
            step.set_attribute(std::to_string(owner), std::to_string(name), expected(owner, name));
        }
        step.flush();
        step.set_attribute("0", "0", "replaced");
        step.remove_attribute("./0", "5");
    });
    for (std::size_t owner = 1; owner < owners; ++owner) {
        for (std::size_t name = 0; name < names; ++name) {
            BOOST_CHECK(stored->attribute<Value>(std::to_string(owner), std::to_string(name)) ==
                        expected(owner, name));
        }
    }
    BOOST_CHECK_EQUAL(stored->attribute<std::string>("0", "0"), "replaced");
    BOOST_CHECK_EQUAL(stored->attributes("0").size(), names - 1);
}

BOOST_AUTO_TEST_CASE(attributes_may_be_large) {
    const std::vector<double> table(10000, 0.25);
    const std::string text(100UL * 1024, 't');
    const Stored stored = write(0, [&](Writer& step) {
        step.write("g/x", Ints{rank});
        step.set_file_attribute("table", table);
        step.set_file_attribute("text", text);
        for (const char* path : {"", "g", "g/x"}) {
            step.set_attribute(path, "table", table);
            step.set_attribute(path, "text", text);
        }
    });
    BOOST_CHECK(stored->file_attribute<std::string>("text") == text);
    BOOST_CHECK(stored->attribute<std::vector<double>>("g/x", "table") == table);
    stored.h5py(python_call("check_large_attributes"));
}

BOOST_AUTO_TEST_CASE(strings_of_any_length_are_utf8) {
    const Names list{"x", "", "long"};
    const Stored stored = write(0, [&](Writer& step) {
        step.set_attribute("", "empty", "");
        step.set_attribute("", "unit", std::string("µm"));
        step.set_attribute("", "list", list);
        step.set_attribute("", "none", Names());
        step.write("données/ρ", Ints{rank});
    });
    BOOST_CHECK_EQUAL(stored->attribute<std::string>("", "empty"), "");
    BOOST_CHECK_EQUAL(stored->attribute<std::string>("", "unit"), "µm");
    BOOST_CHECK(stored->attribute<Names>("", "list") == list);
    BOOST_CHECK(stored->attribute<Names>("", "none").empty());
    stored.has("données/ρ", numbers(ranks, 0));
    stored.h5py(python_call("check_encodings"));
}

BOOST_AUTO_TEST_SUITE_END()

#include "base/type_node.hpp"
#include "format/sample.hpp"
#include "support/support.hpp"

#include <cistern/error.hpp>

namespace {

using namespace cistern;
using format::Dataset;
using format::Model;

void check_refused(const Dataset& dataset, std::string_view words) {
    Model model;
    model.add("g/x", dataset);
    test::check_throws<UsageError>(
        [&] { std::ignore = format::encode(model, 0, [](auto, auto) {}); }, {"\"/g/x\"", words});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(model)

BOOST_AUTO_TEST_CASE(objects_are_added_found_and_removed_by_path) {
    Model model;
    for (const char* path : {"a/b/c", "a/d", "a/e"}) {
        model.add(path, Dataset{type_of<int>(), {}});
    }
    BOOST_TEST(model.find("a/b")->is_group());
    BOOST_TEST(model.find("a/b/c")->name() == "c");
    test::check_throws<UsageError>([&] { model.add("a/d", format::Group{}); }, {"exists"});
    test::check_throws<UsageError>([&] { model.require_group("a/d/e"); }, {"not a group"});

    BOOST_TEST(model.remove("a/b"));
    BOOST_TEST(!model.remove("a/b/c"));
    BOOST_TEST(model.remove("a/e"));
    BOOST_REQUIRE(model.find("a")->children().size() == 1);
    BOOST_TEST(model.find("a")->children()[0]->path() == "a/d");
    BOOST_TEST(
        model.add("a/b/c", format::Group{}).children().empty());  // In a removed one's place.
    BOOST_TEST(model.find("a/b")->children().size() == 1U);
    BOOST_TEST(model.remove(""));
    BOOST_TEST(model.root().children().empty());
}

BOOST_AUTO_TEST_CASE(attributes_behave_as_a_map) {
    format::Attributes attributes;
    std::map<std::string, int> expected;
    std::mt19937 random(1);  // NOLINT(*-msc*)
    for (int step = 0; step < 3000; ++step) {
        const std::string name = std::to_string(random() % 80);
        // The list grows, and then shrinks to nothing, in turn.
        if (step / 500 % 2 == 0 && random() % 4 != 0) {
            attributes.set({name, to_value(step)});
            expected[name] = step;
        } else {
            BOOST_REQUIRE(attributes.remove(name) == (expected.erase(name) == 1));
        }
        BOOST_REQUIRE(attributes.all().size() == expected.size());
        if (step % 50 == 0) {
            attributes.sort();
            BOOST_REQUIRE(std::ranges::is_sorted(attributes.all(), {}, &format::Attribute::name));
        }
        if (!expected.empty()) {
            const auto& [first, value] = *expected.begin();
            BOOST_REQUIRE(attributes.find(first)->value == to_value(value));
        }
    }
}

BOOST_AUTO_TEST_CASE(what_hdf5_cannot_hold_is_refused_by_name) {
    std::vector<Field> fields;
    fields.reserve(20);
    for (std::size_t i = 0; i < 20; ++i) {
        fields.push_back({std::to_string(i) + std::string(4000, 'x'), i, type_of<char>()});
    }
    const Type& byte = type_of<char>();
    check_refused({Type::compound(20, fields), {}}, "at most 65535 bytes");
    check_refused({foreign_type(Type::Kind::other, 8, "reference"), {}}, "cannot be stored");
    check_refused({byte, {{70000}, {}, {}}, format::Compact{std::vector<std::byte>(70000)}},
                  "compact data: expected at most");
    check_refused({Type::string(70000), {{}, {}, {}, false, std::vector<std::byte>(70000)}},
                  "fill value");
    check_refused({byte, {{1ULL << 32U}, {1ULL << 32U}, {}}}, "4 GiB");
}

BOOST_AUTO_TEST_CASE(a_dataset_that_contradicts_itself_is_refused) {
    const Type& byte = type_of<char>();
    const Storage plain{{4}, {}, {}};
    const Storage chunked{{4}, {2}, {}};
    check_refused({byte, plain, format::Compact{}}, "expected 4 bytes");
    check_refused({byte, plain, format::Chunked{}}, "needs a chunk shape");
    check_refused({byte, {{4}, {0}, {}}}, "do not suit");
    check_refused({byte, chunked, format::Contiguous{100}}, "needs a list");
    check_refused({byte, chunked, test::list_of({{1}, {1}})}, "at least 2");
    check_refused({byte, chunked, test::list_of({{2}})}, "less than 2");
    check_refused({byte, plain, format::Virtual{{{".", "y", {{0}, {2}}, {{3}, {2}}}}}},
                  "cannot fill");
    check_refused({.type = byte, .storage = plain, .scales = {"g"}}, "no dimension scale");
    check_refused({.type = byte, .storage = plain, .scales = {"", ""}}, "expected 1");
}

BOOST_AUTO_TEST_SUITE_END()

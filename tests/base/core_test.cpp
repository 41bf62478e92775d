/// \file
/// Shapes, types, packed data, errors as values, and names.

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "base/type_node.hpp"
#include "support/support.hpp"

#include <cistern/data.hpp>

#include <limits>

using namespace cistern;
using test::check_throws;

namespace {

struct Particle {
    char tag;
    double x;
    std::int16_t cell;
};

Type particle_type() {
    return compound<Particle>(
        {field("x", &Particle::x), field("tag", &Particle::tag), field("cell", &Particle::cell)});
}

std::string padding_text(const Type& type) {
    std::string text;
    for (const ByteRange& range : padding_of(type)) {
        text += concat(range.offset, '+', range.size, ' ');
    }
    return text;
}

template <class Exception>
Failure failure_of(const Exception& exception) {
    Outcome outcome;
    attempt(outcome, [&] { throw exception; });
    return outcome.value();
}

template <class... Classes>
void check_survive_as_values() {
    (check_throws<Classes>([] { failure_of(Classes("why", 3)).in("here").raise(); },
                           {"rank 3: here: why"}),
     ...);
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_shape_counts_its_elements_without_overflow) {
    constexpr std::uint64_t huge = std::uint64_t{1} << 62U;
    BOOST_CHECK_EQUAL(Shape().elements(), 1U);
    BOOST_CHECK_EQUAL(Shape({4, 6U, 2L}).elements(), 48U);
    BOOST_CHECK_EQUAL(Shape({huge, huge, 0}).elements(), 0U);
    check_throws<UsageError>([] { static_cast<void>(Shape({huge, 2}).elements()); }, {"2^63"});
    BOOST_CHECK_EQUAL(to_string(Box{{0, 12}, {4, 6}}), "[4, 6] at [0, 12]");
}

BOOST_AUTO_TEST_CASE(a_bad_shape_fails_only_when_it_is_validated) {
    const Shape negative{4, -3};
    check_throws<UsageError>([&] { negative.validate("the offset"); }, {"the offset", "-3"});
    Shape::filled(32, 1).validate("fine");
    check_throws<UsageError>([] { Shape::filled(33, 1).validate("it"); }, {"32", "33"});
}

BOOST_AUTO_TEST_CASE(types_have_names_and_compare_by_structure) {
    BOOST_CHECK_EQUAL(type_of<std::complex<double>>().name(), "complex128");
    BOOST_CHECK_EQUAL((type_of<std::array<std::uint8_t, 3>>().name()), "uint8[3]");
    BOOST_CHECK_EQUAL(
        Type::compound(8, {{"x", 0, type_of<float>()}, {"on", 4, type_of<bool>()}}).name(),
        "{x: float32, on: bool}");
    BOOST_CHECK_EQUAL(particle_type(), particle_type());
    BOOST_CHECK_EQUAL(type_of<long long>(), type_of<std::int64_t>());
    BOOST_CHECK_NE(type_of<int>(), type_of<unsigned>());
    BOOST_CHECK_NE(Type::array(type_of<int>(), {2, 3}), Type::array(type_of<int>(), {3, 2}));
    BOOST_CHECK_NE(Type::compound(8, {{"x", 0, type_of<int>()}}),
                   Type::compound(8, {{"x", 4, type_of<int>()}}));
}

BOOST_AUTO_TEST_CASE(impossible_types_are_refused) {
    const Type& number = type_of<std::int32_t>();
    const auto refuses = [](std::string_view words, const std::function<Type()>& make) {
        check_throws<UsageError>(make, {words});
    };
    refuses("3", [] { return Type::integer(3, true); });
    refuses("5", [] { return Type::floating_point(5); });
    refuses("int32", [&] { return Type::complex(number); });
    refuses("int32", [&] { return number.element(); });
    refuses("bytes", [] { return Type::string(limits::element_bytes + 1); });
    refuses("[0]", [&] { return Type::array(number, {0}); });
    refuses("bytes", [&] { return Type::array(number, {1L << 31, 1L << 31}); });
    refuses("no fields", [] { return Type::compound(4, {}); });
    refuses("overlaps", [&] { return Type::compound(8, {{"a", 3, number}, {"b", 0, number}}); });
    refuses("leaves", [&] { return Type::compound(8, {{"a", ~std::size_t{0}, number}}); });
    refuses("two fields", [&] { return Type::compound(8, {{"a", 0, number}, {"a", 4, number}}); });

    Type nested = number;
    for (std::size_t level = 0; level < limits::type_depth; ++level) {
        nested = Type::array(nested, {1});
    }
    refuses("nesting", [&] { return Type::array(nested, {1}); });
}

BOOST_AUTO_TEST_CASE(a_foreign_member_makes_a_type_unwritable) {
    const Type text = foreign_type(Type::Kind::variable_string, 8, "string");
    BOOST_CHECK(is_writable(particle_type()));
    BOOST_CHECK(!is_writable(Type::compound(16, {{"names", 0, Type::array(text, {2})}})));
}

BOOST_AUTO_TEST_CASE(padding_is_found_at_any_depth_and_cleared) {
    const Type gapped = Type::compound(4, {{"a", 1, Type::integer(2, true)}});
    BOOST_CHECK_EQUAL(padding_text(type_of<double>()), "");
    BOOST_CHECK_EQUAL(padding_text(particle_type()), "1+7 18+6 ");
    BOOST_CHECK_EQUAL(padding_text(Type::array(gapped, {2})), "0+1 3+2 7+1 ");
    if (std::numeric_limits<long double>::digits == 64 && sizeof(long double) == 16) {
        BOOST_CHECK_EQUAL(padding_text(type_of<std::complex<long double>>()), "10+6 26+6 ");
    }

    std::string bytes = "abcdefgh";
    clear_padding(padding_of(gapped), 4, reinterpret_cast<std::byte*>(bytes.data()), 2);
    BOOST_CHECK_EQUAL(bytes, std::string("\0bc\0\0fg\0", 8));
}

BOOST_AUTO_TEST_CASE(strings_and_members_are_packed) {
    const auto text_of = [](const Value& value) {
        return std::string(reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size());
    };
    const Value strings = to_value(std::vector<std::string>{"x", "", "abc"});
    BOOST_CHECK_EQUAL(strings.type, Type::string(3));
    BOOST_CHECK_EQUAL(text_of(strings), std::string("x\0\0\0\0\0abc", 9));
    BOOST_CHECK_EQUAL(to_value("").type, Type::string(1));
    BOOST_CHECK_EQUAL(to_value(std::vector<std::string>()).shape, Shape{0});

    const std::vector<Particle> particles{{'a', 1, 2}, {'b', 3, 4}};
    BOOST_CHECK_EQUAL(text_of(to_value(member(particles, &Particle::tag))), "ab");
}

BOOST_AUTO_TEST_CASE(a_failure_keeps_class_rank_and_text) {
    check_survive_as_values<UsageError, MismatchError, NotFoundError, IoError, FormatError,
                            MissingFilterError, PeerError, Error, UnsupportedError,
                            OutOfMemoryError, ChangedError>();
    BOOST_CHECK_EQUAL(failure_of(IoError("why", 12)).message, "why");
    BOOST_CHECK_EQUAL(failure_of(IoError("rank 1: a user's text")).message,
                      "rank 1: a user's text");
    BOOST_CHECK(failure_of(std::bad_alloc()).cause == ErrorCode::out_of_memory);
    BOOST_CHECK(failure_of(std::logic_error("mine")).cause == ErrorCode::peer);
    BOOST_CHECK(failure_of(42).cause == ErrorCode::peer);
}

BOOST_AUTO_TEST_CASE(a_quoted_name_is_one_short_line) {
    BOOST_CHECK_EQUAL(quote("a\"b\n"), R"("a\"b\x0a")");
    std::string long_name = "a";
    for (int count = 0; count < 5000; ++count) {
        long_name += "µ";
    }
    const std::string shortened = quote(long_name + "z");
    BOOST_CHECK_LT(shortened.size(), 320U);
    test::check_mentions(shortened, {"\"aµ", "µ...µ", "µz\""});
}

BOOST_AUTO_TEST_CASE(a_path_has_one_spelling) {
    BOOST_CHECK_EQUAL(normal_path("//fields/./E/"), "fields/E");
    BOOST_CHECK_EQUAL(normal_path("/."), "");
    BOOST_CHECK_EQUAL(normal_path("..a/..."), "..a/...");
    std::string deep;
    for (std::size_t level = 0; level <= limits::path_depth; ++level) {
        deep += "a/";
    }
    for (const std::string& bad :
         {std::string("a/../b"), std::string("a\0b", 3), std::string(4097, 'a'), deep}) {
        check_throws<UsageError>([&] { static_cast<void>(normal_path(bad)); }, {"path"});
    }
    check_throws<UsageError>([] { validate_attribute_name(""); }, {"empty"});

    BOOST_CHECK(is_within("a/b", "a") && is_within("a", "a") && is_within("a", ""));
    BOOST_CHECK(!is_within("ab", "a") && !is_within("a", "a/b"));
}

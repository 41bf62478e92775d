/// \file
/// Conversions, in datasets and in attributes.

#include "read/inputs.hpp"

#include <cfenv>
#include <cmath>
#include <limits>

using namespace cistern;
using test::check_equal;
using test::check_throws;
using test::made_by_h5py;
using Strings = std::vector<std::string>;

namespace {

struct Ion {
    std::uint16_t id;
    std::array<float, 2> at;
    char name[6];  // NOLINT(*-avoid-c-arrays)
    bool alive;
};

template <class T>
void check_refused(const Reader& file, const char* name,
                   std::initializer_list<std::string_view> parts) {
    const std::string text = check_throws<MismatchError>([&] { (void)file.read<T>(name); }, parts);
    test::check_mentions(text, {name});
}

}  // namespace

template <>
struct cistern::TypeOf<Ion> {
    static Type get() {
        return compound<Ion>({field("id", &Ion::id), field("at", &Ion::at),
                              field("name", &Ion::name), field("alive", &Ion::alive)});
    }
};

BOOST_AUTO_TEST_CASE(integers_convert_if_they_fit) {
    const Reader file = made_by_h5py(R"(
f['small'] = np.array([-128, 0, 127], '>i8')
f['above'] = np.array([1, 128], 'u2')
f['negative'] = np.array([0, -1], 'i1')
f['largest'] = np.array([2**64 - 1], '>u8')
t = h5py.h5t.STD_I32BE.copy()
t.set_size(3)
d = h5py.h5d.create(f.id, b'three_bytes', t, h5py.h5s.create_simple((2,)))
d.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([-2**23, 70000])))");
    check_equal(file.read<std::int8_t>("small"), {-128, 0, 127});
    check_equal(file.read<float>("small"), {-128, 0, 127});
    check_equal(file.read<int>("three_bytes"), {-8388608, 70000});
    check_equal(file.read<std::uint64_t>("largest"), {~std::uint64_t{0}});
    check_refused<std::int8_t>(file, "above", {"128", "int8"});
    check_refused<std::uint64_t>(file, "negative", {"-1", "uint64"});
    check_refused<std::int64_t>(file, "largest", {"18446744073709551615"});
    check_refused<std::string>(file, "small", {"int64", "string"});
}

BOOST_AUTO_TEST_CASE(floating_point_rounds_but_neither_overflows_nor_truncates) {
    const Reader file = made_by_h5py(R"(
f['whole'] = np.array([-2.0**31, -0.0, 2.0**31 - 1])
f['edge'] = np.array([2.0**31], 'f4')
f['edge64'] = np.array([2.0**64], '>f8')
f['fraction'] = [1.0, 2.5]
f['nan'] = [np.nan]
f['special'] = [0.1, 1e-300, np.inf, -np.inf, 3.4028235e38]
f['huge'] = [-1e39])");
    constexpr float infinity = std::numeric_limits<float>::infinity();
    check_equal(file.read<int>("whole"), {std::numeric_limits<int>::min(), 0, 2147483647});
    check_equal(file.read<unsigned>("edge"), {2147483648U});
    check_equal(file.read<float>("special"),
                {0.1F, 0, infinity, -infinity, std::numeric_limits<float>::max()});
    BOOST_CHECK(std::isnan(file.read<float>("nan").at(0)));
    check_refused<int>(file, "edge", {"int32"});
    check_refused<std::uint64_t>(file, "edge64", {"uint64"});
    check_refused<int>(file, "fraction", {"2.5"});
    check_refused<long>(file, "nan", {"nan"});
    check_refused<float>(file, "huge", {"float32"});
}

BOOST_AUTO_TEST_CASE(every_half_precision_number_is_exact) {
    const Reader file = made_by_h5py(R"(
a = np.arange(2**16, dtype='u2').view('f2')
f['little'], f['big'], f['single'] = a, a.astype('>f2'), a.astype('f4'))");
    const std::vector<float> expected = file.read<float>("single");
    for (const char* name : {"little", "big"}) {
        BOOST_CHECK_EQUAL(file.info(name).type, Type::floating_point(2));
        BOOST_CHECK(std::ranges::equal(file.read<float>(name), expected, [](float a, float b) {
            return (a == b && std::signbit(a) == std::signbit(b)) ||
                   (std::isnan(a) && std::isnan(b));
        }));
    }
}

BOOST_AUTO_TEST_CASE(long_doubles_of_other_platforms) {
    const Reader file = made_by_h5py(R"(
def store(name, fields, precision, norm, bits):
    t = h5py.h5t.IEEE_F64LE.copy()
    t.set_size(16)
    t.set_precision(128)
    t.set_fields(*fields)
    t.set_precision(precision)
    t.set_ebias(16383)
    t.set_norm(norm)
    d = h5py.h5d.create(f.id, name, t, h5py.h5s.create_simple((1,)))
    d.write(h5py.h5s.ALL, h5py.h5s.ALL, np.frombuffer(bits.to_bytes(16, 'little'), 'V16'), t)
store(b'x87', (79, 64, 15, 0, 64), 80, h5py.h5t.NORM_NONE, 16383 << 64 | 1 << 63 | 1 << 3)
store(b'quad', (127, 112, 15, 0, 112), 128, h5py.h5t.NORM_IMPLIED, 16383 << 112 | 1 << 52))");
    for (const char* name : {"x87", "quad"}) {
        check_equal(file.read<long double>(name), {1 + 0x1p-60L});
        check_equal(file.read<double>(name), {1.0});
    }
}

BOOST_AUTO_TEST_CASE(booleans_and_enumerations) {
    const Reader file = made_by_h5py(R"(
f['flags'] = [True, False, True]
t = h5py.h5t.enum_create(h5py.h5t.STD_I8LE)
t.enum_insert(b'TRUE', 1)
t.enum_insert(b'FALSE', 0)
for name, values in [(b'reversed', [1, 0, 1]), (b'stray', [1, 7, 0])]:
    d = h5py.h5d.create(f.id, name, t, h5py.h5s.create_simple((3,)))
    d.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array(values, 'i1'), t)
f['numbers'] = [1, 0, 1]
f['colour'] = np.array([300, 2], h5py.enum_dtype({'red': 300, 'blue': 2}, '>i2')))");
    for (const char* name : {"flags", "reversed", "numbers"}) {
        BOOST_CHECK(file.read<bool>(name) == (std::vector{true, false, true}));
        check_equal(file.read<int>(name), {1, 0, 1});
    }
    check_refused<bool>(file, "stray", {"7"});
    BOOST_CHECK(file.info("colour").type.kind() == Type::Kind::enumeration);
    check_equal(file.read<short>("colour"), {300, 2});
    check_refused<std::uint8_t>(file, "colour", {"300"});
}

BOOST_AUTO_TEST_CASE(complex_numbers_and_arrays) {
    const Reader file = made_by_h5py(R"(
f['z'] = np.array([1 + 2j, -0.5j], '>c16')
f.create_dataset('matrix', (2,), ('>i2', (2, 3)))[...] = np.arange(12).reshape(2, 2, 3))");
    check_equal(file.read<std::complex<float>>("z"), {{1, 2}, {0, -0.5}});
    check_refused<double>(file, "z", {"complex128", "float64"});
    using Matrix = std::array<std::array<double, 3>, 2>;
    BOOST_CHECK(file.read<Matrix>("matrix").at(1) == (Matrix{{{6, 7, 8}, {9, 10, 11}}}));
    check_refused<std::array<double, 5>>(file, "matrix", {"does not convert"});
}

BOOST_AUTO_TEST_CASE(compounds_match_by_member_name) {
    const Reader file = made_by_h5py(R"(
def ions(name_type, number=513):
    kind = [('alive', '?'), ('extra', 'f8'), ('name', name_type), ('at', '>f8', (2,)), ('id', '>i8')]
    return np.array([(False, 9, 'He', (1, 2), 7), (True, 9, 'carbon', (3, 4), number)], kind)
f.create_dataset('fixed', data=ions('S9'), compression=1)
f['variable'] = ions(h5py.string_dtype())
f['too_large'] = ions('S9', 70000)
f['partial'] = np.zeros(1, [('id', 'i4')]))");
    for (const char* name : {"fixed", "variable"}) {
        const std::vector<Ion> ions = file.read<Ion>(name);
        BOOST_REQUIRE_EQUAL(ions.size(), 2U);
        BOOST_CHECK(ions[0].id == 7 && !ions[0].alive && ions[0].name == std::string("He"));
        BOOST_CHECK(ions[1].id == 513 && ions[1].alive && ions[1].at == (std::array{3.F, 4.F}));
        BOOST_CHECK_EQUAL(std::string(ions[1].name, 6), "carbon");
    }
    check_refused<Ion>(file, "too_large", {"70000"});
    check_refused<Ion>(file, "partial", {"no member \"at\""});
}

BOOST_AUTO_TEST_CASE(strings_lose_only_their_padding) {
    const Reader file = made_by_h5py(R"(
for name, padding, raw in [(b'null', h5py.h5t.STR_NULLPAD, b'a \0\0x\0y\0\0\0\0\0full'),
                           (b'ended', h5py.h5t.STR_NULLTERM, b'a \0zx\0y\0\0zzzfull'),
                           (b'spaces', h5py.h5t.STR_SPACEPAD, b' a  x y     full')]:
    t = h5py.h5t.C_S1.copy()
    t.set_size(4)
    t.set_strpad(padding)
    d = h5py.h5d.create(f.id, name, t, h5py.h5s.create_simple((4,)))
    d.write(h5py.h5s.ALL, h5py.h5s.ALL, np.frombuffer(raw, 'V4'), t)
d = f.create_dataset('variable', (2, 2), h5py.string_dtype(), chunks=(1, 2), compression=1)
d[0] = ['\u00b5m', 'x' * 100])");
    check_equal(file.read<std::string>("null"), {"a ", std::string("x\0y", 3), "", "full"});
    check_equal(file.read<std::string>("ended"), {"a ", "x", "", "full"});
    check_equal(file.read<std::string>("spaces"), {" a", "x y", "", "full"});
    check_equal(file.read<std::string>("variable"), {"µm", std::string(100, 'x'), "", ""});
    check_equal(file.read<std::string>("variable", {{0, 0}, {2, 1}}), {"µm", ""});
    check_refused<std::array<char, 8>>(file, "variable", {"8 bytes"});
    check_refused<int>(file, "null", {"int32"});
}

BOOST_AUTO_TEST_CASE(attributes_convert_and_adapt_their_shape) {
    const Reader file = made_by_h5py(R"(
a = f.create_group('g').attrs
a['single'], a['one'], a['three'] = np.array(3, '>i2'), [1.5], [1, 2, 3]
a['flag'], a['null'], a['grid'] = True, h5py.Empty('f4'), np.arange(6).reshape(2, 3)
a.create('tuple', np.array([4., 5., 6.]), dtype=('f8', (3,)))
a['text'], a['words'], a['fixed'] = '\u00b5m', ['x', '', 'long'], np.bytes_('abc')
f.attrs['large'] = np.arange(10000.))",
                                     "'w', libver=('v108', 'v108')");
    using Triple = std::array<int, 3>;
    BOOST_CHECK_EQUAL(file.attribute<double>("g", "single"), 3);
    check_equal(file.attribute<std::vector<int>>("g", "single"), {3});
    BOOST_CHECK_EQUAL(file.attribute<float>("g", "one"), 1.5);
    BOOST_CHECK(file.attribute<bool>("g", "flag"));
    BOOST_CHECK(file.attribute<Triple>("g", "three") == (Triple{1, 2, 3}));
    BOOST_CHECK(file.attribute<Triple>("g", "tuple") == (Triple{4, 5, 6}));
    check_equal(file.attribute<std::vector<int>>("g", "tuple"), {4, 5, 6});
    BOOST_CHECK(file.attribute<std::vector<Triple>>("g", "grid").at(1) == (Triple{3, 4, 5}));
    BOOST_CHECK(file.attribute<std::vector<float>>("g", "null").empty());
    BOOST_CHECK_EQUAL(file.attribute<std::string>("g", "text"), "µm");
    check_equal(file.attribute<Strings>("g", "words"), {"x", "", "long"});
    check_equal(file.attribute<Strings>("g", "fixed"), {"abc"});
    BOOST_CHECK(file.attribute<Value>("g", "words") == to_value(Strings{"x", "", "long"}));
    BOOST_CHECK(file.attribute<Value>("g", "single") == to_value(short{3}));
    BOOST_CHECK_EQUAL(file.attribute_info("g", "grid").shape, (Shape{2, 3}));
    BOOST_CHECK_EQUAL(file.file_attribute<std::vector<int>>("large").at(9999), 9999);
    BOOST_CHECK_EQUAL(file.file_attribute_info("large").type, type_of<double>());
    check_equal(file.file_attributes(), {"large"});
    check_equal(file.attributes("g"), {"fixed", "flag", "grid", "null", "one", "single", "text",
                                       "three", "tuple", "words"});

    const auto as_int = [&](const char* path, const char* name) {
        return [=] { (void)file.attribute<int>(path, name); };
    };
    check_throws<MismatchError>(as_int("g", "three"), {"\"three\"", "\"g\"", "found 3"});
    check_throws<MismatchError>(as_int("g", "null"), {"found 0"});
    check_throws<MismatchError>(as_int("g", "one"), {"1.5"});
    check_throws<MismatchError>(as_int("g", "text"), {"string"});
    check_throws<NotFoundError>(as_int("g", "none"), {"\"none\"", "no such attribute"});
    check_throws<NotFoundError>(as_int("h/i", "one"), {"\"h/i\"", "no such dataset or group"});
    check_throws<UsageError>(as_int("g", ""));
}

BOOST_AUTO_TEST_CASE(bit_fields_read_as_unsigned_integers_or_booleans) {
    const Reader file = made_by_h5py(R"(
for name, kind, values in ((b'flags', h5py.h5t.STD_B8LE, np.array([1, 0, 1], 'u1')),
                           (b'wide', h5py.h5t.STD_B16BE, np.array([258, 0, 65535], '>u2'))):
    d = h5py.h5d.create(f.id, name, kind, h5py.h5s.create_simple((3,)))
    d.write(h5py.h5s.ALL, h5py.h5s.ALL, values, kind))");
    BOOST_CHECK_EQUAL(file.info("flags").type, type_of<std::uint8_t>());
    BOOST_CHECK(file.read<bool>("flags") == (std::vector{true, false, true}));
    check_equal(file.read<int>("wide"), {258, 0, 65535});
}

BOOST_AUTO_TEST_CASE(conversions_throw_also_where_floating_point_exceptions_are_trapped) {
    const Reader file = made_by_h5py(R"(
f['huge'] = f.attrs['huge'] = [1e300]
f['swapped'] = np.array([1e300], '>f8')
f['tiny'], f['nan'] = [1e-300], [np.nan])");
    constexpr int traps = FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID;
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    const int enabled = fegetexcept();
    check_throws<MismatchError>([&] { (void)file.read<float>("huge"); }, {"float32"});
    check_throws<MismatchError>([&] { (void)file.read<float>("swapped"); }, {"float32"});
    check_throws<MismatchError>([&] { (void)file.file_attribute<float>("huge"); }, {"float32"});
    check_throws<MismatchError>([&] { (void)file.read<int>("nan"); }, {"nan"});
    check_equal(file.read<float>("tiny"), {0});
    BOOST_CHECK_EQUAL(fedisableexcept(traps), enabled);
    BOOST_CHECK_EQUAL(std::fetestexcept(traps), 0);
}

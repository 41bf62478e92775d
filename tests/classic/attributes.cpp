/// \file
/// Attributes, `AttributeInfo`, and what a collector leaves behind in the process.

#include "classic/support.hpp"
#include "hdf5/handle.hpp"

#include <array>

using namespace test::classic;
namespace h5 = cistern::h5;

namespace {

struct Attributes {
    Attributes() {
        open(dc, file, create);
        write_ints(dc, 0, "group/data", {1});
        open(dc, file, update);
    }

    AttributeInfo info(const char* name) { return dc.readAttributeInfo(0, nullptr, name); }

    std::filesystem::path file = test::scratch() / "a.h5";
    SerialDataCollector dc{0};
    ColTypeInt type;
    Ints numbers = count_from(0, 100000);
};

/// Identifiers are handed out in order, so those between two probes are all that were made.
class IdentifierProbe {
public:
    [[nodiscard]] int still_open() const {
        const IdentifierProbe now;
        int count = 0;
        for (const auto& [first, last] : {std::pair<hid_t, hid_t>(type_, now.type_),
                                          {space_, now.space_},
                                          {list_, now.list_}}) {
            for (hid_t id = first + 1; id < last; ++id) {
                count += H5Iis_valid(id) > 0 ? 1 : 0;
            }
        }
        const unsigned objects = H5F_OBJ_ALL & ~H5F_OBJ_DATATYPE;
        return count + static_cast<int>(H5Fget_obj_count(H5F_OBJ_ALL, objects));
    }

private:
    h5::Datatype type_{H5Tcopy(H5T_NATIVE_INT)};
    h5::Space space_{H5Screate(H5S_SCALAR)};
    h5::Properties list_{H5Pcreate(H5P_FILE_ACCESS)};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(attributes, Attributes)

BOOST_AUTO_TEST_CASE(they_attach_to_datasets_groups_iterations_and_the_file) {
    dc.writeAttribute(0, type, "group/data", "n", &numbers[1]);
    dc.writeAttribute(0, type, "group/", "n", &numbers[2]);
    dc.writeAttribute(0, type, nullptr, "n", &numbers[3]);
    dc.writeAttribute(5, type, "new/group", "n", &numbers[4]);
    dc.writeGlobalAttribute(type, "n", &numbers[5]);
    dc.writeGlobalAttribute(type, "many", 1, line(numbers.size()), numbers.data());

    Dimensions elsewhere(7, 7, 7);
    BOOST_TEST(value_of(dc.readAttributeInfo(0, "/group/data", "n", &elsewhere)) == 1);
    BOOST_TEST(value_of(dc.readAttributeInfo(0, "group", "n")) == 2);
    BOOST_TEST(value_of(info("n")) == 3);
    BOOST_TEST(value_of(dc.readAttributeInfo(5, "new/group/", "n")) == 4);
    BOOST_TEST(value_of(dc.readGlobalAttributeInfo(-3, "n", &elsewhere)) == 5);

    Ints many(numbers.size());
    int one = 0;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    dc.readGlobalAttribute("many", many.data(), &elsewhere);
    dc.readAttribute(0, "group", "n", &one);
    CHECK_REFUSED(dc.readAttribute(0, "group", "n", nullptr), "NULL");
#pragma GCC diagnostic pop
    BOOST_TEST((many == numbers && one == 2));

    CHECK_REFUSED(info("missing"), "missing");
    CHECK_REFUSED(dc.readGlobalAttributeInfo(0, "missing"), "missing");
    CHECK_REFUSED(dc.readAttributeInfo(0, "nothing", "n"), "nothing");
    CHECK_REFUSED(dc.readAttributeInfo(9, nullptr, "n"), "/data/9");
}

BOOST_AUTO_TEST_CASE(bad_arguments_create_nothing) {
    const int* const data = numbers.data();
    for (const char* name : {static_cast<const char*>(nullptr), ""}) {
        CHECK_REFUSED(dc.writeAttribute(1, type, "g", name, data));
        CHECK_REFUSED(dc.writeGlobalAttribute(type, name, data));
        CHECK_REFUSED(info(name));
    }
    CHECK_REFUSED(dc.writeAttribute(1, type, "", "n", data), "name");
    CHECK_REFUSED(dc.readAttributeInfo(0, "", "n"), "name");
    CHECK_REFUSED(dc.writeAttribute(1, type, "g", "n", nullptr), "NULL");
    CHECK_REFUSED(dc.writeAttribute(1, type, "g", "n", 0, {}, data), "1 to 3");
    CHECK_REFUSED(dc.writeGlobalAttribute(type, "n", 4, {}, data), "1 to 3");
    CHECK_REFUSED(dc.writeAttribute(1, type, "g", "n", 1, line(1U << 30U), data), "at most");
    CHECK_REFUSED(dc.writeAttribute(1, ColTypeUnknown(), "g", "n", data), "Unknown");
    BOOST_TEST(iterations(dc) == Ints{0});
}

BOOST_AUTO_TEST_CASE(shapes_follow_the_first_dimensions) {
    const auto describe = [&](std::uint32_t ndims, const Dimensions& dims, const char* name) {
        dc.writeAttribute(0, type, nullptr, name, ndims, dims, numbers.data());
        AttributeInfo found = info(name);
        return std::to_string(found.getNDims()) + found.getDims().toString() +
               std::to_string(found.getMemSize()) + (found.isScalar() ? " scalar" : "");
    };
    BOOST_TEST(describe(1, {}, "scalar") == "1(1,1,1)4 scalar");
    BOOST_TEST(describe(1, {1, 0, 0}, "one") == "1(1,1,1)4 scalar");
    BOOST_TEST(describe(1, {0, 1, 1}, "none") == "1(0,1,1)0");
    BOOST_TEST(describe(2, {3, 2, 0}, "matrix") == "2(3,2,1)24");
    BOOST_TEST(describe(3, {}, "cube") == "3(1,1,1)4");
    dc.writeAttribute(0, ColTypeInt3Array(), nullptr, "array", numbers.data());
    BOOST_TEST((info("array").isScalar() && info("array").getMemSize() == 12));
    dc.close();
    test::edit_with_h5py(file, test::python_call("check_shapes_and_add_attributes"));
    open(dc, file, read_only);
    BOOST_TEST(info("four").getNDims() == 4U);
    CHECK_REFUSED(info("four").getDims(), "at most 3");
    char* text = nullptr;
    info("text").read(ColTypeString(), static_cast<void*>(&text));
    BOOST_TEST(text == "\u00b5m");
    free(text);
}

BOOST_AUTO_TEST_CASE(writing_again_replaces_type_and_shape) {
    dc.writeAttribute(0, ColTypeString(2), nullptr, "n", "ab");
    dc.writeAttribute(0, ColTypeString(6), nullptr, "n", "abcdef");
    BOOST_TEST(text_of(info("n")) == "abcdef");
    BOOST_TEST(info("n").getMemSize() == 7U);
    dc.writeAttribute(0, type, nullptr, "n", 1, line(3), numbers.data());
    BOOST_TEST(info("n").getType().toString() == "Int32");
    BOOST_TEST(info("n").getDims() == line(3));

    // An object in HDF5's oldest format holds no large attribute. The old value then stays.
    dc.close();
    test::check_with_h5py(file, test::python_call("rewrite_in_the_earliest_format"));
    open(dc, file, update);
    CHECK_REFUSED(dc.writeAttribute(0, type, "old", "n", 1, line(numbers.size()), numbers.data()));
    BOOST_TEST(value_of(dc.readAttributeInfo(0, "old", "n")) == 4);
}

BOOST_AUTO_TEST_CASE(each_variable_string_takes_a_pointer) {
    const std::array<const char*, 3> words{"one", "", "three"};
    dc.writeAttribute(0, ColTypeString(), nullptr, "words", 1, line(3),
                      static_cast<const void*>(words.data()));
    AttributeInfo found = info("words");
    BOOST_TEST((found.isVarSize() && found.getType().toString() == "VLString"));
    BOOST_TEST(found.getMemSize() == 3 * sizeof(char*));
    for (int round = 0; round < 2; ++round) {
        const auto read = value_of<std::array<char*, 3>>(found);
        BOOST_TEST(Names(read.begin(), read.end()) == Names({"one", "", "three"}));
        std::ranges::for_each(read, free);
    }
}

BOOST_AUTO_TEST_CASE(an_info_converts_copies_and_closes) {
    dc.writeAttribute(0, type, nullptr, "n", &numbers[7]);
    dc.writeAttribute(0, ColTypeString(1), nullptr, "s", "x");
    AttributeInfo first = info("n");
    double converted = 0;
    first.read(ColTypeDouble(), &converted);
    BOOST_TEST((converted == 7 && !first.isVarSize()));
    BOOST_TEST(first.readNoThrow(ColTypeInt64(), &converted));
    BOOST_TEST(!first.readNoThrow(ColTypeString(3), &converted));
    CHECK_REFUSED(first.read(ColTypeUnknown(), &converted));
    CHECK_REFUSED(first.read(&converted, sizeof converted), "4 bytes", "8");

    AttributeInfo second = info("s");
    swap(first, second);
    BOOST_TEST(first.readName() + second.readName() == "sn");
    first = second;
    second.close();
    BOOST_TEST(value_of(first) == 7);
    BOOST_TEST((second.readName().empty() && !second.readNoThrow(type, &converted)));
    CHECK_REFUSED(second.getMemSize(), "closed");
    CHECK_REFUSED(second.getType(), "closed");
    CHECK_REFUSED(second.getDims(), "closed");
    CHECK_REFUSED(second.isScalar(), "closed");
    CHECK_REFUSED(second.isVarSize(), "closed");
}

BOOST_AUTO_TEST_CASE(an_info_outlives_its_file) {
    dc.writeGlobalAttribute(type, "n", &numbers[7]);
    const AttributeInfo kept = dc.readGlobalAttributeInfo(0, "n");
    dc.close();
    {
        const h5::File raw(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
        BOOST_TEST(value_of(AttributeInfo(H5Aopen(raw, "n", H5P_DEFAULT))) == 7);
        H5AttributeId wrapper(H5Aopen(raw, "n", H5P_DEFAULT));
        BOOST_TEST(value_of(AttributeInfo(wrapper)) == 7);
        BOOST_TEST(wrapper.release() == INVALID_HANDLE);
    }
    open(dc, file, create);
    BOOST_TEST(value_of(kept) == 7);
}

BOOST_AUTO_TEST_CASE(no_identifier_leaks) {
    const auto work = [&] {
        open(dc, file, update);
        const char* const text = "text";
        dc.writeAttribute(0, ColTypeString(), nullptr, "s", static_cast<const void*>(&text));
        dc.write(0, ColTypeInt3(), 1, line(2), "v", numbers.data());
        dc.append(0, type, 2, "log", numbers.data());
        dc.createReference(0, "v", 1, "r", {}, zero, {});
        Dimensions size;
        delete dc.readMeta(1, "r", {}, {}, size);
        dc.remove(1);
        entries(dc, 0);
        AttributeInfo assigned = info("s");
        assigned = info("s");
        text_of(assigned);
        CHECK_REFUSED(dc.append(0, type, 1, "v", numbers.data()));
        CHECK_REFUSED(dc.read(0, "v", {}, zero, size, numbers.data()));
        CHECK_REFUSED(write_ints(dc, 0, "v/below", {1}));
        dc.close();
    };
    work();  // HDF5 makes some identifiers once, for itself.
    const IdentifierProbe probe;
    work();
    BOOST_TEST(probe.still_open() == 0);
}

BOOST_AUTO_TEST_CASE(it_prints_only_on_request_and_leaves_hdf5_as_it_was) {
    dc.close();
    const auto output_at = [&](const char* level) {
        setenv("SPLASH_VERBOSE", level, 1);
        SerialDataCollector collector(1);
        unsetenv("SPLASH_VERBOSE");
        return test::standard_error_of([&] {
            open(collector, file, update);
            write_ints(collector, 0, "a", {1});
            CHECK_REFUSED(write_ints(collector, 0, "a/b", {1}));
            collector.close();
        });
    };
    BOOST_TEST(output_at("0").empty());
    test::check_mentions(output_at("1"), {"[SPLASH_LOG:0] open ", "[SPLASH_LOG:0] close"});
    BOOST_TEST(output_at("1").find("write \"a\"") == std::string::npos);
    test::check_mentions(output_at("2"), {"write \"a\""});
    BOOST_TEST(output_at("2").find("block") == std::string::npos);
    test::check_mentions(output_at("3"), {"block [1] at [0]"});
    test::check_mentions(test::standard_error_of([] { H5Tclose(-1); }), {"HDF5-DIAG"});
}

BOOST_AUTO_TEST_SUITE_END()

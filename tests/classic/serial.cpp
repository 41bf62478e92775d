/// \file
/// The serial collector's files, modes and datasets.

#include "classic/support.hpp"

#include <sys/resource.h>

#include <fstream>

using namespace test::classic;
namespace fs = std::filesystem;

namespace {

struct Serial {
    void reopen(Mode mode) { open(dc, file, mode); }
    /// In `FAT_WRITE`, on a new file.
    void start() {
        reopen(create);
        reopen(update);
    }

    fs::path directory = test::scratch();
    fs::path file = directory / "s.h5";
    SerialDataCollector dc{1};
    ColTypeInt type;
    Ints numbers = count_from(0, 200);
    Dimensions size;
};

/// A packed struct, which HDF5's native types would pad.
class PackedType : public CollectionType {
public:
    PackedType() : CollectionType(H5Tcreate(H5T_COMPOUND, 9)) {
        H5Tinsert(type, "tag", 0, H5T_NATIVE_CHAR);
        H5Tinsert(type, "value", 1, H5T_NATIVE_DOUBLE);
    }
    ~PackedType() override { H5Tclose(type); }
    size_t getSize() const override { return 9; }
    std::string toString() const override { return "Packed"; }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(serial, Serial)

BOOST_AUTO_TEST_CASE(only_the_end_of_a_name_makes_it_a_full_one) {
    fs::create_directory(directory / "a.h5.d");
    for (const char* name : {"base", "a.h5.d/b.h5", "a.h5.d/c", "xy"}) {
        open(dc, directory / name, create, {}, {1, 20, 3});
    }
    for (const char* name :
         {"base_1_20_3.h5", "a.h5.d/b.h5", "a.h5.d/c_1_20_3.h5", "xy_1_20_3.h5"}) {
        BOOST_TEST(fs::exists(directory / name), name);
    }
    CHECK_REFUSED(open(dc, file, create, {2, 1, 1}), "(2,1,1)");
    CHECK_REFUSED(open(dc, file, update, {2, 1, 1}));
    BOOST_TEST(!fs::exists(file));

    open(dc, directory / "set", create, {2, 1, 1});
    open(dc, directory / "set_0_0_0.h5", read_only, {5, 5, 5}, {4, 4, 4});
    dc.getMPISize(size);
    BOOST_TEST(size == Dimensions(2, 1, 1));
    CHECK_REFUSED(open(dc, directory / "set_0_0_0.h5", merged));
    open(dc, directory / "a.h5.d/b.h5", merged, {5, 5, 5});
}

BOOST_AUTO_TEST_CASE(a_failed_open_leaves_it_closed) {
    DataCollector::FileCreationAttr attr;
    std::ofstream(directory / "text.h5") << "not HDF5";
    CHECK_REFUSED(dc.open(nullptr, attr), "NULL");
    CHECK_REFUSED(reopen(read_only), "s.h5");
    CHECK_REFUSED(reopen(merged), "s.h5");
    CHECK_REFUSED(open(dc, directory / "text.h5", update), "not an HDF5 file");
    CHECK_REFUSED(open(dc, directory / "no/such", create), "no/such_0_0_0.h5");
    BOOST_TEST(dc.getMaxID() == -1);
    dc.getMPISize(size);
    BOOST_TEST(size == Dimensions());

    attr.fileAccType = update;
    dc.open(file.c_str(), attr);
    BOOST_TEST(attr.fileAccType == update);
    CHECK_REFUSED(dc.open(file.c_str(), attr), "open already");
    write_ints(dc, 0, "a", {1});
    DataCollector::initFileCreationAttr(attr);
    BOOST_TEST((attr.fileAccType == create && attr.mpiPosition == zero && !attr.enableCompression));
}

BOOST_AUTO_TEST_CASE(each_mode_permits_its_calls) {
    const std::vector<std::function<void()>> writes{
        [&] { write_ints(dc, 0, "a", {1}); },
        [&] { dc.append(0, type, 1, "log", numbers.data()); },
        [&] { dc.createReference(0, "a", 1, "r"); },
        [&] { dc.remove(1, "r"); },
        [&] { dc.remove(1); },
        [&] { dc.writeAttribute(0, type, "a", "n", numbers.data()); },
        [&] { dc.writeGlobalAttribute(type, "n", numbers.data()); }};
    const std::vector<std::function<void()>> reads{
        [&] { read_all(dc, 0, "a"); }, [&] { delete dc.readMeta(0, "a", {}, {}, size); },
        [&] { dc.readAttributeInfo(0, "a", "n"); }, [&] { dc.readGlobalAttributeInfo(0, "n"); }};
    const std::vector<std::function<void()>> listings{[&] { entries(dc, 0); },
                                                      [&] { iterations(dc); }};
    const auto expect = [](const auto& calls, bool is_permitted) {
        for (const auto& call : calls) {
            is_permitted ? call() : CHECK_REFUSED(call(), "not ");
        }
    };
    // The first FAT_WRITE finds no file, and so is a FAT_CREATE.
    for (const Mode mode : {update, create, update, read_only, merged}) {
        const bool is_new = mode == create || !fs::exists(file);
        reopen(mode);
        expect(writes, mode == create || mode == update);
        expect(reads, !is_new);
        expect(listings, true);
    }
    dc.close();
    dc.close();
    for (const auto& calls : {writes, reads, listings}) {
        expect(calls, false);
    }
}

BOOST_AUTO_TEST_CASE(max_id_counts_every_iteration_and_is_there_from_the_start) {
    reopen(create);
    fs::copy_file(file, directory / "crashed.h5");
    BOOST_TEST(dc.getMaxID() == 0);
    write_ints(dc, 2, "a", {1});
    dc.append(3, type, 1, "log", numbers.data());
    BOOST_TEST(dc.getMaxID() == 3);
    dc.writeAttribute(10, type, nullptr, "n", numbers.data());
    BOOST_TEST(dc.getMaxID() == 10);
    dc.createReference(2, "a", 11, "r");
    reopen(update);
    BOOST_TEST(dc.getMaxID() == 11);
    BOOST_TEST(iterations(dc) == Ints({10, 11, 2, 3}));
    dc.remove(11);
    BOOST_TEST(dc.getMaxID() == 10);
    dc.close();

    test::edit_with_h5py(file, "assert f['header'].attrs.pop('max_id') == 10");
    reopen(update);
    BOOST_TEST(dc.getMaxID() == 10);
    for (const int id : {10, 2, 3}) {
        dc.remove(id);
    }
    BOOST_TEST(dc.getMaxID() == 0);
    open(dc, directory / "crashed.h5", read_only);
    BOOST_TEST(iterations(dc).empty());
}

BOOST_AUTO_TEST_CASE(bad_arguments_throw_and_change_nothing) {
    start();
    write_ints(dc, 0, "a", {1, 2});
    const int* const data = numbers.data();
    CHECK_REFUSED(write_ints(dc, -1, "a", {1}), "-1");
    for (const char* name : {static_cast<const char*>(nullptr), "", "/", "../x", "a/below"}) {
        CHECK_REFUSED(write_ints(dc, 0, name, {1}));
        CHECK_REFUSED(dc.append(0, type, 1, name, data));
        CHECK_REFUSED(dc.read(0, name, size, nullptr));
        CHECK_REFUSED(dc.readMeta(0, name, {}, {}, size));
        CHECK_REFUSED(dc.remove(0, name));
        CHECK_REFUSED(dc.createReference(0, "a", 0, name));
    }
    CHECK_REFUSED(dc.write(0, type, 0, line(1), "a", data), "1 to 3");
    CHECK_REFUSED(dc.write(0, type, 4, line(1), "a", data), "1 to 3");
    CHECK_REFUSED(dc.write(0, ColTypeUnknown(), 1, line(1), "a", data), "Unknown");
    CHECK_REFUSED(dc.write(0, type, 2, Selection({2, 2, 1}, {2, 2, 1}, {1, 0, 0}), "a", data),
                  "buffer");
    CHECK_REFUSED(dc.write(0, type, 1, Selection(line(4), line(3), zero, line(2)), "a", data),
                  "buffer");
    CHECK_REFUSED(dc.write(0, type, 3, Dimensions(1ULL << 40U, 1ULL << 40U, 2), "a", data));
    CHECK_REFUSED(dc.remove(7), "/data/7");
    CHECK_REFUSED(entries(dc, 7), "/data/7");
    BOOST_TEST(read_all(dc, 0, "a") == Ints({1, 2}));
    BOOST_TEST(entries(dc, 0) == Names{"a:Int32"});
    dc.close();

    test::edit_with_h5py(
        file, "for n in ('notes', '007', '-1', '4294967296'): f['data'].create_group(n)");
    reopen(read_only);
    BOOST_TEST(iterations(dc) == Ints{0});
}

BOOST_AUTO_TEST_CASE(datasets_have_their_axes_reversed_and_their_selection_applied) {
    open(dc, file, create, {}, zero, true);
    const Ints cube = cells({5, 4, 3}, zero, digits);
    dc.write(0, type, 3, Dimensions(5, 4, 3), "/a/cube", cube.data());
    dc.write(0, type, 3, Selection({5, 4, 3}, {2, 2, 1}, {1, 0, 2}, {3, 2, 1}), "part",
             cube.data());
    dc.write(0, type, 1, Dimensions(5, 4, 3), "row", cube.data());
    dc.write(0, type, 2, Dimensions(3, 2, 1), "unfilled", nullptr);
    dc.write(0, type, 1, Dimensions(5, 0, 1), "empty", cube.data());
    const Ints large = count_from(0, 700 * 1000);
    dc.write(0, type, 2, Dimensions(700, 1000, 1), "large", large.data());
    reopen(update);
    write_ints(dc, 0, "plain", {1});
    BOOST_TEST(read_all(dc, 0, "a/cube") == cube);
    BOOST_TEST((read_all(dc, 0, "large") == large));
    BOOST_TEST(size_of(dc, 0, "row") == line(5));

    int untouched = -1;
    dc.read(0, "empty", size = zero, &untouched);
    BOOST_TEST((size == Dimensions() && untouched == -1));
    BOOST_TEST(name_of(dc.readMeta(0, "empty", zero, zero, size = zero)) == "Int32");
    BOOST_TEST(size == Dimensions());
    dc.close();
    test::check_with_h5py(file, test::python_call("check_shapes_and_storage"));
}

BOOST_AUTO_TEST_CASE(a_read_is_placed_in_the_buffer) {
    start();
    dc.write(0, type, 2, Dimensions(2, 2, 1), "a", numbers.data());
    Ints buffer(12, -1);
    dc.read(0, "a", {4, 3, 1}, {1, 1, 0}, size, buffer.data());
    BOOST_TEST(buffer == Ints({-1, -1, -1, -1, -1, 0, 1, -1, -1, 2, 3, -1}));
    BOOST_TEST(size == Dimensions(2, 2, 1));
    dc.read(0, "a", zero, zero, size, buffer.data());
    BOOST_TEST(buffer[3] == 3);
    CHECK_REFUSED(dc.read(0, "a", {4, 3, 1}, {3, 0, 0}, size, buffer.data()), "leaves the buffer");
    dc.read(0, "a", {}, {3, 0, 0}, size, nullptr);
    BOOST_TEST(name_of(dc.readMeta(0, "a", {}, {9, 9, 9}, size)) == "Int32");
}

BOOST_AUTO_TEST_CASE(any_type_reads_back_as_it_was_written) {
    start();
    const std::string packed = "a12345678b87654321";
    dc.write(0, PackedType(), 1, line(2), "packed", packed.data());
    std::string back(packed.size() + 1, '!');
    dc.read(0, "packed", size, back.data());
    BOOST_TEST(back == packed + '!');

    const std::vector<const char*> words{"a", "skipped", "ccc"};
    dc.write(0, ColTypeString(), 1, Selection(line(3), line(2), zero, line(2)), "words",
             static_cast<const void*>(words.data()));
    const std::vector<char*> read = read_all<char*>(dc, 0, "words");
    dc.close();
    BOOST_TEST(Names(read.begin(), read.end()) == Names({"a", "ccc"}));
    std::ranges::for_each(read, free);
}

BOOST_AUTO_TEST_CASE(entries_are_listed_depth_first_replaced_and_removed) {
    start();
    for (const char* name : {"b", "a.x", "a/z", "a/b/c", "B", "group/old"}) {
        write_ints(dc, 1, name, {1});
    }
    dc.write(1, ColTypeFloat(), 1, line(1), "group", numbers.data());
    BOOST_TEST(entries(dc, 1) == Names({"B:Int32", "a/b/c:Int32", "a/z:Int32", "a.x:Int32",
                                        "b:Int32", "group:Float"}));
    dc.remove(1, "a/b/c");
    dc.remove(1, "a/b");
    dc.remove(1, "a");
    CHECK_REFUSED(dc.remove(1, "a"), "/data/1/a");
    BOOST_TEST(entries(dc, 1).size() == 4U);
}

BOOST_AUTO_TEST_CASE(append_honours_offset_stride_and_type) {
    start();
    dc.append(0, type, 3, 1, 2, "log", numbers.data());
    dc.append(0, type, 0, "log", nullptr);
    const double converted = 7;
    dc.append(0, ColTypeDouble(), 1, "log", &converted);
    CHECK_REFUSED(dc.append(0, ColTypeFloat3(), 1, "log", numbers.data()));
    CHECK_REFUSED(dc.append(0, type, 2, 0, 0, "log", numbers.data()), "stride");
    CHECK_REFUSED(dc.append(0, type, 3, 0, SIZE_MAX / 2 + 1, "log", numbers.data()));
    BOOST_TEST(read_all(dc, 0, "log") == Ints({1, 3, 5, 7}));

    dc.append(0, type, 0, "late", nullptr);
    dc.writeAttribute(0, type, "late", "kept", &numbers[9]);
    reopen(update);
    dc.append(0, type, 2, "late", numbers.data());
    dc.append(0, type, 1, 5, 1, "late", numbers.data());
    BOOST_TEST(read_all(dc, 0, "late") == Ints({0, 1, 5}));
    BOOST_TEST(value_of(dc.readAttributeInfo(0, "late", "kept")) == 9);

    write_ints(dc, 0, "fixed", {1});
    CHECK_REFUSED(dc.append(0, type, 1, "fixed", numbers.data()), "fixed shape");
    dc.close();
    test::edit_with_h5py(file,
                         "f.create_dataset('data/0/table', (2, 2), 'i4', maxshape=(None, None))");
    reopen(update);
    CHECK_REFUSED(dc.append(0, type, 1, "table", numbers.data()), "[2, 2]");
}

BOOST_AUTO_TEST_CASE(references_read_as_what_they_refer_to) {
    start();
    const Ints cube = cells({5, 4, 3}, zero, digits);
    const char* const name = "cube";
    dc.write(0, type, 3, Dimensions(5, 4, 3), name, cube.data());
    dc.createReference(0, name, 1, name);
    dc.createReference(0, name, 1, "r/region", {2, 2, 1}, {1, 1, 2}, {3, 1, 1});
    dc.createReference(1, "r/region", 1, "again");
    CHECK_REFUSED(dc.createReference(0, name, 0, std::string(name).c_str()), "exists");
    CHECK_REFUSED(dc.createReference(0, "missing", 2, "r"), "missing");
    CHECK_REFUSED(dc.createReference(0, name, 2, "r", {2, 1, 1}, {4, 0, 0}, {}));
    BOOST_TEST(iterations(dc) == Ints({0, 1}));

    reopen(read_only);
    BOOST_TEST(read_all(dc, 1, name) == cube);
    BOOST_TEST(read_all(dc, 1, "r/region") == Ints({211, 214, 221, 224}));
    BOOST_TEST(read_all(dc, 1, "again") == Ints({211, 214, 221, 224}));
    BOOST_TEST(name_of(dc.readMeta(1, "r/region", {}, {}, size)) == "Int32");
    BOOST_TEST(size == Dimensions(2, 2, 1));
}

BOOST_AUTO_TEST_CASE(foreign_files_are_converted_or_refused) {
    start();
    dc.close();
    test::edit_with_h5py(file, test::python_call("add_foreign_objects"));
    reopen(read_only);
    BOOST_TEST(dc.getMaxID() == 9);
    dc.getMPISize(size);
    BOOST_TEST(size == Dimensions(1, 2, 3));
    BOOST_TEST(entries(dc, 0) == Names({"big:Int32", "four:Double", "pair:Int2", "scalar:Int32"}));
    BOOST_TEST(read_all(dc, 0, "big") == Ints({1, 2}));
    BOOST_TEST((read_all<std::array<int, 2>>(dc, 0, "pair").front() == std::array{1, 2}));
    BOOST_TEST(read_all(dc, 0, "scalar") == Ints{5});
    BOOST_TEST(value_of(dc.readAttributeInfo(0, nullptr, "n")) == 3);
    CHECK_REFUSED(size_of(dc, 0, "four"), "at most 3");

    test::edit_with_h5py(file, "f['header'].attrs['max_id'] = np.arange(1000)");
    CHECK_REFUSED(reopen(read_only), "max_id", "[1000]");
    test::edit_with_h5py(file, "f['header'].attrs['splashFormat'] = np.bytes_('5.0')");
    CHECK_REFUSED(reopen(update), "splashFormat", "5.0");
}

BOOST_AUTO_TEST_CASE(a_write_without_room_fails_and_the_file_survives) {
    start();
    write_ints(dc, 0, "a", {1, 2});
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit tight{1 << 20, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    CHECK_REFUSED(write_ints(dc, 0, "a", Ints(1 << 20)), "s.h5");
    reopen(read_only);
    setrlimit(RLIMIT_FSIZE, &before);
    BOOST_TEST(read_all(dc, 0, "a") == Ints({1, 2}));
    BOOST_TEST(fs::file_size(file) < 20000U);
}

BOOST_AUTO_TEST_SUITE_END()

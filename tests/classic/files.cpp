/// \file
/// Files go both ways. The sample files of libSplash 1.7.0 are written again here, call for call;
/// h5py must find both sets equal, and both interfaces must read both.

#include "classic/parallel_support.hpp"

#include <cistern/cistern.hpp>

#include <array>

using namespace test::classic;
namespace fs = std::filesystem;

namespace {

TYPE_ARRAY(Seven, H5T_NATIVE_DOUBLE, double, 7)
TYPE_COMPOUND(Six, H5T_NATIVE_FLOAT, float, 6)

constexpr auto grid = IDomainCollector::GridType;
constexpr auto poly = IDomainCollector::PolyType;
constexpr Domain volume({10, 20, 30}, {6, 4, 2});
constexpr Domain set_volume({100, 200, 0}, {6, 5, 2});

/// `base + step * i` for the indices `i` from `first` on.
template <class T>
std::vector<T> ramp(double base, double step, hsize_t count, hsize_t first = 0) {
    return cells<T>(line(count), {first, 0, 0}, [=](int i, int, int) { return base + step * i; });
}

auto digits_plus(int base) {
    return [base](int x, int y, int z) { return base + digits(x, y, z); };
}

/// This rank's block of 6 columns, cut after 4, and `height` rows, cut after `cut`.
Domain block(hsize_t cut, hsize_t height, hsize_t depth) {
    const hsize_t x = me() % 2;
    const hsize_t y = me() / 2;
    return {{4 * x, cut * y, 0}, {4 - 2 * x, y == 0 ? cut : height - cut, depth}};
}

/// This rank's part of a list, of which each rank has so many elements.
Domain share(const std::array<hsize_t, 4>& counts) {
    const hsize_t first =
        std::accumulate(counts.begin(), counts.begin() + test::rank(), hsize_t{0});
    return {{first, 0, 0}, line(counts.at(me()))};
}

template <class T, class... Types>
void write_types(DataCollector& dc, double base) {
    const auto write = [&](const CollectionType& type) {
        const auto values = cells<T>({type.getSize() / sizeof(T), 2, 1}, {0, 2 * me(), 0},
                                     [=](int c, int i, int) { return base + 10 * i + c; });
        dc.write(10, type, 1, line(2), ("types/" + type.toString()).c_str(), values.data());
    };
    (write(Types()), ...);
}

void write_all_types(DataCollector& dc) {
    write_types<float, ColTypeFloat, ColTypeFloat2, ColTypeFloat3, ColTypeFloat4,
                ColTypeFloat2Array, ColTypeFloat3Array, ColTypeFloat4Array, ColTypeSix>(dc, 0.5);
    write_types<double, ColTypeDouble, ColTypeDouble2, ColTypeDouble3, ColTypeDouble4,
                ColTypeDouble2Array, ColTypeDouble3Array, ColTypeDouble4Array, ColTypeSevenArray>(
        dc, 0.5);
    write_types<int, ColTypeInt, ColTypeInt32, ColTypeInt2, ColTypeInt3, ColTypeInt4,
                ColTypeInt2Array, ColTypeInt3Array, ColTypeInt4Array>(dc, -30);
    write_types<std::int8_t, ColTypeChar, ColTypeInt8>(dc, -30);
    write_types<std::int16_t, ColTypeInt16>(dc, -30);
    write_types<std::int64_t, ColTypeInt64>(dc, -30);
    write_types<std::uint8_t, ColTypeUInt8>(dc, 0);
    write_types<std::uint16_t, ColTypeUInt16>(dc, 0);
    write_types<std::uint32_t, ColTypeUInt32>(dc, 0);
    write_types<std::uint64_t, ColTypeUInt64, ColTypeDim, ColTypeDimArray>(dc, 0);
    const std::array flags{2 * me() % 3 == 0, (2 * me() + 1) % 3 == 0};
    dc.write(10, ColTypeBool(), 1, line(2), "types/Bool", flags.data());
    std::string texts("str?\0str?", 9);
    texts[3] = static_cast<char>('0' + 2 * me());
    texts[8] = static_cast<char>('1' + 2 * me());
    dc.write(10, ColTypeString(4), 1, line(2), "types/String", texts.c_str());
}

void write_attributes(ParallelDataCollector& dc, int id) {
    const std::array<const char*, 4> holders{"fields/rho", "particles/e", nullptr, "/"};
    for (int k = 1; k <= 4; ++k) {
        const auto put = [&](const CollectionType& type, const char* name, hsize_t n,
                             const void* value) {
            k == 4 ? dc.writeGlobalAttribute(id, type, name, 1, line(n), value)
                   : dc.writeAttribute(id, type, holders.at(static_cast<std::size_t>(k - 1)), name,
                                       1, line(n), value);
        };
        const int scalar = id + k;
        const std::string variable = "variable " + std::to_string(k);
        const char* const pointer = variable.c_str();
        put(ColTypeInt32(), "scalar", 1, &scalar);
        put(ColTypeDouble(), "array", 3, ramp<double>(k + 0.25, 1, 3).data());
        put(ColTypeString(7), "string", 1, ("fixed " + std::to_string(k)).c_str());
        put(ColTypeString(), "vlstring", 1, static_cast<const void*>(&pointer));
    }
    const Ints numbers = count_from(0, 24);
    const Dimensions triple(1, 2, 3);
    const bool flag = true;
    const std::array words{"one", "three"};
    dc.writeAttribute(id, ColTypeInt32(), "notes", "matrix", 2, {3, 2, 1}, numbers.data());
    dc.writeAttribute(id, ColTypeInt32(), "notes", "cube", 3, {4, 3, 2}, numbers.data());
    dc.writeAttribute(id, ColTypeInt32(), "notes", "one", 1, {1, 0, 0}, &numbers[7]);
    dc.writeAttribute(id, ColTypeBool(), "notes", "flag", &flag);
    dc.writeAttribute(id, ColTypeDim(), "notes", "dim", &triple);
    dc.writeAttribute(id, ColTypeDimArray(), "notes", "dim_array", &triple);
    dc.writeAttribute(id, ColTypeFloat3(), "notes", "float3", ramp<float>(0.5, 1, 3).data());
    dc.writeAttribute(id, ColTypeString(1), "notes", "labels", 1, line(3), "x\0y\0z");
    dc.writeAttribute(id, ColTypeString(), "notes", "words", 1, line(2),
                      static_cast<const void*>(words.data()));
}

void write_series(ParallelDataCollector& dc, int id) {
    const Domain mine = share({3, 0, 5, 2});
    Dimensions at;
    dc.write(id, ColTypeDouble(), 1, mine.getSize(), "particles/e/position/x",
             ramp<double>(id, 0.5, mine.getSize()[0], mine.getOffset()[0]).data());
    dc.reserve(id, mine.getSize(), nullptr, &at, 1, ColTypeUInt64(), "particles/e/id");
    for (const std::uint64_t value : ramp<std::uint64_t>(1000 * id, 1, mine.getSize()[0], at[0])) {
        dc.append(id, line(1), 1, line(value % 1000), "particles/e/id", &value);
    }
    const Domain plane = block(1, 4, 1);
    dc.write(id, ColTypeFloat(), 2, plane.getSize(), "fields/rho",
             cells<float>(plane.getSize(), plane.getOffset(), digits_plus(1000 * id)).data());
    const Domain cube = block(1, 4, 3);
    const Selection inner(cube.getSize() + Dimensions(2, 2, 2), cube.getSize(), {});
    dc.write(id, ColTypeInt32(), 3, inner, "fields/E/x",
             cells(inner.size, cube.getOffset() - Dimensions(), digits_plus(1000 * id)).data());
    at.set(3 - 3 * (me() % 2), 3 - 3 * (me() / 2), 0);
    dc.write(id, {6, 5, 1}, at, ColTypeInt16(), 2, Dimensions(2, 2, 1), "placed",
             cells<std::int16_t>({2, 2, 1}, at, digits_plus(100 * id)).data());
    dc.reserve(id, line(12), 1, ColTypeInt32(), "reserved");
    if (me() != 1) {
        dc.append(id, line(2), 1, line(3 * me()), "reserved", ramp<int>(id, 1, 2, 3 * me()).data());
    }
    dc.write(id, ColTypeFloat(), 1, line(0), "empty", nullptr);
    dc.createReference(id, "placed", id, "placed_ref");
    write_attributes(dc, id);
}

void write_domains(ParallelDomainCollector& dc) {
    const Domain cube = block(1, 4, 2);
    const auto values = cells<float>(cube.getSize(), cube.getOffset(), digits);
    dc.writeDomain(5, ColTypeFloat(), 3, cube.getSize(), "grid", cube, volume, grid, values.data());
    dc.writeDomain(5, {6, 4, 1}, cube.getOffset(), ColTypeFloat(), 2, block(1, 4, 1).getSize(),
                   "slice", Domain({10, 20, 0}, {6, 4, 1}), grid, values.data());
    const Domain mine = share({2, 4, 0, 1});
    const hsize_t count = mine.getSize()[0];
    Dimensions at;
    dc.writeDomain(5, ColTypeDouble(), 1, line(count), "poly", cube, volume, poly,
                   ramp<double>(0.25, 1, count, mine.getOffset()[0]).data());
    dc.reserveDomain(5, line(count), nullptr, &at, 1, ColTypeInt64(), "poly_reserved", volume,
                     poly);
    dc.append(5, line(count), 1, at, "poly_reserved",
              ramp<std::int64_t>(-1, -1, count, at[0]).data());
}

void write_serial(const fs::path& file) {
    SerialDataCollector dc(1);
    open(dc, file, create, {}, zero, true);
    dc.writeGlobalAttribute(ColTypeString(6), "title", "serial");
    for (const int id : {0, 2, 10}) {
        const double time = 0.25 * id;
        dc.write(id, ColTypeInt32(), 3, Dimensions(5, 4, 3), "fields/cube",
                 cells({5, 4, 3}, zero, digits_plus(1000 * id)).data());
        dc.append(id, ColTypeDouble(), 4, "log", ramp<double>(id, 0.5, 4).data());
        dc.append(id, ColTypeDouble(), 3, 1, 2, "log", ramp<double>(id + 1.75, 0.25, 6).data());
        dc.writeAttribute(id, ColTypeDouble(), nullptr, "time", &time);
    }
    const Dimensions large(400, 250, 1);
    const std::array words{"a", "bb", "ccc"};
    dc.write(0, ColTypeUInt32(), 2, large, "large",
             cells(large, zero, [](int x, int y, int) { return (400 * y + x) % 7; }).data());
    dc.write(0, ColTypeString(), 1, line(3), "words", static_cast<const void*>(words.data()));
    dc.write(0, ColTypeDouble(), 1, line(0), "empty", nullptr);
    dc.createReference(0, "fields/cube", 10, "refs/whole");
    dc.createReference(2, "fields/cube", 10, "refs/region", {2, 3, 1}, {1, 0, 2}, {2, 1, 1});
}

void write_set(const fs::path& base) {
    DomainCollector dc(1);
    open(dc, base, create, {2, 2, 1}, {me() % 2, me() / 2, 0});
    const int rank = test::rank();
    const Domain mine = block(2, 5, 2);
    const auto values = ramp<float>(100 * rank + 0.5, 1, 5);
    dc.writeDomain(0, ColTypeInt32(), 3, mine.getSize(), "grid", mine, set_volume, grid,
                   cells(mine.getSize(), mine.getOffset(), digits).data());
    dc.appendDomain(0, ColTypeFloat(), 2, "poly", mine, set_volume, values.data());
    dc.appendDomain(0, ColTypeFloat(), me(), "poly", mine, set_volume, &values[2]);
    dc.writeGlobalAttribute(ColTypeInt32(), "rank", &rank);
    dc.writeAttribute(0, ColTypeInt32(), "grid", "rank", &rank);
}

void write_samples(ParallelDomainCollector& dc, const fs::path& directory) {
    open(dc, directory / "series", create);
    write_series(dc, 10);
    write_series(dc, 20);
    write_all_types(dc);
    open(dc, directory / "domains", create);
    write_domains(dc);
    write_set(directory / "set");
    if (test::rank() == 0) {
        write_serial(directory / "serial.h5");
    }
    dc.close();
}

void check_series(ParallelDataCollector& dc, const fs::path& directory) {
    open(dc, directory / "series", read_only);
    BOOST_TEST(iterations(dc) == Ints({10, 20}));
    for (const int id : {10, 20}) {
        BOOST_TEST(read_all<double>(dc, id, "particles/e/position/x") == ramp<double>(id, 0.5, 10));
        BOOST_TEST(read_all<hsize_t>(dc, id, "particles/e/id") == ramp<hsize_t>(1000 * id, 1, 10));
        BOOST_TEST(read_all<float>(dc, id, "fields/rho") ==
                   cells<float>({6, 4, 1}, zero, digits_plus(1000 * id)));
        BOOST_TEST(read_all(dc, id, "fields/E/x") ==
                   cells({6, 4, 3}, zero, digits_plus(1000 * id)));
        BOOST_TEST(read_all<std::int16_t>(dc, id, "placed_ref").at(28) == 100 * id + 44);
        BOOST_TEST(read_all(dc, id, "reserved") ==
                   Ints({id, id + 1, 0, 0, 0, 0, id + 6, id + 7, 0, id + 9, id + 10, 0}));
        BOOST_TEST(size_of(dc, id, "empty") == Dimensions());
        BOOST_TEST(value_of(dc.readAttributeInfo(id, "fields/rho", "scalar")) == id + 1);
        BOOST_TEST(text_of(dc.readAttributeInfo(id, "particles/e", "string")) == "fixed 2");
        BOOST_TEST(text_of(dc.readGlobalAttributeInfo(id, "vlstring")) == "variable 4");
        BOOST_TEST(dc.readAttributeInfo(id, "notes", "cube").getDims() == Dimensions(4, 3, 2));
        BOOST_TEST(value_of<Dimensions>(dc.readAttributeInfo(id, "notes", "dim")) ==
                   Dimensions(1, 2, 3));
        BOOST_TEST(value_of<bool>(dc.readAttributeInfo(id, "notes", "flag")));
    }
    Names
        renamed;  // All other datasets of `types` come back as the type that they are named after.
    for (const std::string& entry : entries(dc, 10)) {
        const std::string type = entry.substr(entry.find(':') + 1);
        if (entry.starts_with("types/") && entry.substr(6, entry.find(':') - 6) != type) {
            renamed.push_back(entry.substr(6));
        }
    }
    BOOST_TEST(entries(dc, 10).size() == 44U);
    BOOST_TEST(renamed == Names({"Char:Int8", "Int:Int32", "SevenArray:Unknown", "Six:Unknown"}));
    BOOST_TEST((read_all<std::array<float, 6>>(dc, 10, "types/Six").at(7).at(5) == 75.5F));
    BOOST_TEST((read_all<std::array<char, 5>>(dc, 10, "types/String").at(7).data() ==
                std::string("str7")));
}

void check_domains(ParallelDomainCollector& dc, const fs::path& directory) {
    using Container = std::unique_ptr<DataContainer>;
    open(dc, directory / "domains", read_only);
    BOOST_TEST(dc.getGlobalDomain(5, "poly") == volume);
    const Domain part(volume.getOffset() + Dimensions(me(), 1, 0), {2, 3, 2});
    BOOST_TEST(contents<float>(Container(dc.readDomain(5, "grid", part, nullptr))->getIndex(0)) ==
               cells<float>({2, 3, 2}, {me(), 1, 0}, digits));
    BOOST_TEST(contents<std::int64_t>(
                   Container(dc.readDomain(5, "poly_reserved", part, nullptr))->getIndex(0)) ==
               ramp<std::int64_t>(-1, -1, 7));

    DomainCollector set(2);
    open(set, directory / "set", merged);
    BOOST_TEST(contents(Container(set.readDomain(0, "grid", set_volume, nullptr))->getIndex(0)) ==
               cells({6, 5, 2}, zero, digits));
    const Container particles(set.readDomain(0, "poly", set_volume, nullptr));
    BOOST_TEST(particles->getNumElements() == 14U);
    BOOST_TEST(contents<float>(particles->getIndex(2)) == ramp<float>(200.5, 1, 4));
}

void check_serial(const fs::path& directory) {
    SerialDataCollector dc(1);
    open(dc, directory / "serial.h5", read_only);
    BOOST_TEST((iterations(dc) == Ints({0, 10, 2}) && dc.getMaxID() == 10));
    BOOST_TEST(read_all<double>(dc, 2, "log") == ramp<double>(2, 0.5, 7));
    BOOST_TEST(read_all(dc, 0, "large").at(99999) == 99999 % 7);
    BOOST_TEST(read_all(dc, 10, "refs/whole") == cells({5, 4, 3}, zero, digits));
    BOOST_TEST(read_all(dc, 10, "refs/region") == Ints({2201, 2203, 2211, 2213, 2221, 2223}));
    BOOST_TEST(size_of(dc, 10, "refs/region") == Dimensions(2, 3, 1));
    const std::vector<char*> words = read_all<char*>(dc, 0, "words");
    BOOST_TEST(Names(words.begin(), words.end()) == Names({"a", "bb", "ccc"}));
    std::ranges::for_each(words, free);
}

void check_with_the_modern_interface(const fs::path& directory) {
    const cistern::Series series = cistern::Series::open(directory / "series");
    const cistern::Reader step = series.read(series.latest().value());
    BOOST_TEST(step.read<int>("fields/E/x") == cells({6, 4, 3}, zero, digits_plus(20000)));
    BOOST_TEST(step.read<double>("particles/e/id") == ramp<double>(20000, 1, 10));
    BOOST_TEST(step.read<float>("empty").empty());
    BOOST_TEST(step.attribute<std::string>("", "string") == "fixed 3");
    BOOST_TEST(step.attribute<Names>("notes", "words") == Names({"one", "three"}));
    BOOST_TEST(step.file_attribute<int>("scalar") == 24);
    BOOST_TEST(series.read(10).read<std::string>("types/String").at(3) == "str3");
    BOOST_TEST(series.read(10).read<bool>("types/Bool").at(3));

    const cistern::Reader serial = cistern::Series::open(directory / "serial.h5").read(0);
    BOOST_TEST(serial.read<int>("large").at(99999) == 99999 % 7);
    BOOST_TEST(serial.read<std::string>("words") == Names({"a", "bb", "ccc"}));
    BOOST_TEST(cistern::Series::open(directory / "domains").read(5).read<double>("poly") ==
               ramp<double>(0.25, 1, 7));
    BOOST_TEST(cistern::Series::open(directory / "set_1_1_0.h5").read(0).read<float>("poly") ==
               ramp<float>(300.5, 1, 5));
}

void check_samples(ParallelDomainCollector& dc, const fs::path& directory) {
    check_series(dc, directory);
    check_domains(dc, directory);
    check_serial(directory);
    check_with_the_modern_interface(directory);
}

fs::path originals() { return test::data_directory() / "libsplash"; }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(files, Parallel)

BOOST_AUTO_TEST_CASE(both_interfaces_read_what_libsplash_wrote, *test::needs_data()) {
    check_samples(dc, originals());
}

BOOST_AUTO_TEST_CASE(both_interfaces_read_what_the_classic_one_writes) {
    write_samples(dc, directory);
    check_samples(dc, directory);
}

BOOST_AUTO_TEST_CASE(the_same_calls_give_the_same_files, *test::needs_data()) {
    write_samples(dc, directory);
    if (test::rank() == 0) {
        BOOST_TEST(test::run({test::python(), CISTERN_SAME_FILES, originals(), directory}) == 0);
    }
}

BOOST_AUTO_TEST_CASE(a_file_of_libsplash_can_be_continued, *test::needs_data()) {
    if (test::rank() == 0) {
        for (const char* name : {"series_10.h5", "serial.h5"}) {
            fs::copy_file(originals() / name, directory / name);
            fs::permissions(directory / name, fs::perms::owner_write, fs::perm_options::add);
        }
        SerialDataCollector serial(1);
        open(serial, directory / "serial.h5", update);
        serial.append(0, type, 2, "log", numbers.data());
        serial.append(0, type, 2, "empty", numbers.data());
    }
    open(dc, directory / "series", update);
    write_ints(dc, 10, "fields/rho", {test::rank()});
    dc.append(10, line(1), 1, line(me()), "reserved", &numbers[me()]);
    dc.close();
    test::check_with_h5py(directory / "series_10.h5", test::python_call("check_changed_originals"));
}

BOOST_AUTO_TEST_CASE(the_classic_interface_reads_and_continues_modern_files) {
    const Domain mine = tile();
    cistern::ParallelDataCollector out(MPI_COMM_WORLD, base, cistern::Access::create);
    auto step = out.begin(100);
    const cistern::Block block = cistern::tiled({2, 2}, {mine.getSize()[1], mine.getSize()[0]});
    const Ints values = cells(mine.getSize(), mine.getOffset(), digits);
    step.write("plain", values, block);
    step.write("packed", Ints(50000, 7), cistern::joined(),
               {.compression = cistern::Compression::zstd()});
    step.write("none", Ints());
    step.set_attribute("plain", "unit", "\u00b5m");
    step.set_attribute("", "flag", true);
    step.set_file_attribute("dt", 0.5);
    step.commit();
    out.close();

    for (const Mode mode : {read_only, update}) {
        reopen(mode);
        BOOST_TEST(dc.getMaxID() == 100);
        BOOST_TEST(read_all(dc, 100, "plain") == cells(whole(), zero, digits));
        BOOST_TEST((read_all(dc, 100, "packed") == Ints(200000, 7)));
        BOOST_TEST(size_of(dc, 100, "none") == line(0));
        std::array<char, 9> unit{};
        dc.readAttributeInfo(100, "plain", "unit").read(ColTypeString(8), unit.data());
        BOOST_TEST(unit.data() == std::string("\u00b5m"));
        BOOST_TEST(dc.readAttributeInfo(100, nullptr, "flag").getType().toString() == "Bool");
        BOOST_TEST(value_of<double>(dc.readGlobalAttributeInfo(100, "dt")) == 0.5);
    }
    write_ints(dc, 100, "added", {test::rank()});
    dc.close();
    BOOST_TEST(cistern::Series::open(base).read(100).read<int>("added") == count_from(0, 4));

    SerialDataCollector serial(1);
    open(serial, file(100), read_only);
    BOOST_TEST(entries(serial, 100) ==
               Names({"added:Int32", "none:Int32", "packed:Int32", "plain:Int32"}));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(a_killed_jobs_change_is_not_read_and_is_undone_before_writing, Parallel) {
    const fs::path shared = directory / "shared.h5";
    const fs::path own = directory / ("own" + std::to_string(me()) + ".h5");
    {
        cistern::ParallelDataCollector out(MPI_COMM_SELF, own.string() + ".h5",
                                           cistern::Access::read_write);
        for (const int value : {1, 2}) {
            cistern::Writer step = out.begin(0);
            step.write("x", Ints{value}, cistern::placed({1}, {0}, {1}));
            step.flush();
            if (value == 2) {
                fs::copy_file(own.string() + ".h5", own);  // As a kill would leave it.
            }
            step.commit();
        }
    }
    if (me() == 0) {
        fs::copy_file(own, shared);
    }
    test::barrier();
    SerialDataCollector serial(1);
    for (DataCollector* collector : std::array<DataCollector*, 2>{&serial, &dc}) {
        const fs::path& path = collector == &serial ? own : shared;
        open(*collector, path, read_only);
        BOOST_TEST(read_all(*collector, 0, "x") == Ints{1});
        open(*collector, path, update);
        write_ints(*collector, 0, "y", {7});
        collector->close();
        BOOST_TEST(cistern::Series::open(path).read(0).read<int>("x") == Ints{1});
    }
}

/// \file
/// Both domain collectors. Each rank tests the serial one on files of its own.

#include "classic/parallel_support.hpp"

using namespace test::classic;

namespace {

using Container = std::unique_ptr<DataContainer>;
constexpr auto grid = IDomainCollector::GridType;
constexpr auto poly = IDomainCollector::PolyType;

/// A set of 3 x 2 files whose pieces differ in size, and are rotated along x as by a moving window.
struct Set {
    Set() {
        const std::vector<Domain> columns{
            {{5, 0, 0}, line(4)}, {zero, line(2)}, {{2, 0, 0}, line(3)}};
        for (hsize_t index = 0; index < 6; ++index) {
            const hsize_t row = index / 3;
            const Domain local(columns[index % 3].getOffset() + Dimensions(0, row, 0),
                               columns[index % 3].getSize() + Dimensions(0, row, 0));
            const Ints tags(index, static_cast<int>(index));
            open(dc, base, create, {3, 2, 1}, {index % 3, row, 0});
            dc.writeDomain(0, type, 2, local.getSize(), "grid", local, global, grid,
                           cells(local.getSize(), local.getOffset(), digits).data());
            dc.appendDomain(0, type, index / 2, "poly", {}, {}, tags.data());
            dc.appendDomain(0, type, index - index / 2, index / 2, 1, "poly", local, global,
                            tags.data());
            dc.writeDomain(0, ColTypeInt16(), 1, line(1), "mixed", {}, global,
                           index == 4 ? grid : poly, &index);
            dc.writeGlobalAttribute(ColTypeUInt64(), "index", &index);
        }
        open(dc, base, merged, {9, 9, 9}, {8, 8, 8});
    }

    Container read(const char* name, const Domain& request, bool lazily = false) {
        found = IDomainCollector::UndefinedType;
        return Container(dc.readDomain(0, name, request, &found, lazily));
    }

    std::filesystem::path directory = test::scratch();
    std::filesystem::path base = directory / std::to_string(test::rank());
    DomainCollector dc{1};
    ColTypeInt type;
    Domain global{{100, 200, 0}, {9, 3, 1}};
    IDomainCollector::DomDataClass found{};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(serial_domains, Set)

BOOST_AUTO_TEST_CASE(a_grid_is_filled_from_all_pieces_and_zero_elsewhere) {
    BOOST_TEST(dc.getGlobalDomain(0, "grid") == global);
    BOOST_TEST(dc.getLocalDomain(0, "grid") == Domain({5, 0, 0}, line(4)));
    const auto expected = [](int x, int y, int z) {
        return x < 100 || x >= 109 || y < 200 || y >= 203 || z > 0 ? 0
                                                                   : digits(x - 100, y - 200, 0);
    };
    for (const Domain& request :
         {global, Domain({101, 201, 0}, {5, 1, 1}), Domain({98, 199, 0}, {14, 6, 2})}) {
        const Container result = read("grid", request, true);
        BOOST_TEST((found == grid && result->getNumSubdomains() == 1));
        DomainData* const entry = result->getIndex(0);
        BOOST_TEST(Domain(*entry) == request);
        BOOST_TEST((entry->getDataType() == DCDT_INT32 && entry->getTypeSize() == 4));
        BOOST_TEST(contents(entry) == cells(request.getSize(), request.getOffset(), expected));
        BOOST_CHECK_THROW(dc.readDomainLazy(entry), DCException);
    }
}

BOOST_AUTO_TEST_CASE(a_request_that_meets_nothing_gives_nothing) {
    for (const Domain& request : {Domain(), Domain(zero, zero), Domain({101, 201, 0}, line(0))}) {
        BOOST_TEST(read("grid", request)->getNumSubdomains() == 0U);
        BOOST_TEST(found == grid);
        BOOST_TEST(read("poly", request)->getNumSubdomains() == 0U);
        BOOST_TEST(found == poly);
    }
}

BOOST_AUTO_TEST_CASE(poly_pieces_come_whole_and_in_order_and_empty_ones_not_at_all) {
    const Container all = read("poly", global);
    dc.close();
    Ints tags;
    for (std::size_t index = 0; index < all->getNumElements(); ++index) {
        tags.push_back(*static_cast<int*>(all->getElement(index)));
    }
    BOOST_TEST(tags == Ints({1, 2, 2, 4, 4, 4, 4, 5, 5, 5, 5, 5, 3, 3, 3}));
    BOOST_TEST(Domain(*all->get(2, 1)) == Domain({105, 201, 0}, {4, 2, 1}));

    open(dc, base, read_only, {}, {2, 1, 0});
    BOOST_TEST(contents(read("poly", global)->getIndex(0)) == Ints(5, 5));
    BOOST_TEST(read("poly", global)->getNumSubdomains() == 1U);
}

BOOST_AUTO_TEST_CASE(lazy_entries_load_after_their_file_was_closed) {
    const Container lazy = read("poly", Domain({104, 201, 0}, line(2)), true);
    BOOST_TEST(lazy->getNumElements() == 8U);
    lazy->getIndex(1)->freeData();
    dc.readDomainLazy(lazy->getIndex(0));
    dc.readDomainLazy(lazy->getIndex(1));
    BOOST_TEST(contents(lazy->getIndex(0)) == Ints(5, 5));
    BOOST_TEST(contents(lazy->getIndex(1)) == Ints(3, 3));
    BOOST_CHECK_THROW(dc.readDomainLazy(nullptr), DCException);
    dc.close();
    BOOST_CHECK_THROW(dc.readDomainLazy(lazy->getIndex(0)), DCException);
}

BOOST_AUTO_TEST_CASE(other_reads_of_a_set_see_one_file) {
    Dimensions at(1, 1, 0);
    BOOST_TEST(value_of<hsize_t>(dc.readGlobalAttributeInfo(3, "index", &at)) == 4U);
    BOOST_TEST(value_of<hsize_t>(dc.readGlobalAttributeInfo(3, "index")) == 0U);
    BOOST_TEST(value_of<Dimensions>(dc.readAttributeInfo(0, "grid", "_size", &at)) ==
               Dimensions(2, 2, 1));
    BOOST_TEST(read_all(dc, 0, "grid") == Ints({5, 6, 7, 8}));
    at[0] = 3;
    BOOST_CHECK_THROW(dc.readGlobalAttributeInfo(0, "index", &at), DCException);

    open(dc, base, update, {3, 2, 1});
    write_ints(dc, 2, "late", {1, 2});
    open(dc, base, merged);
    BOOST_TEST(name_of(dc.readMeta(2, "late", {}, {}, at)) == "Int32");
    BOOST_TEST(at == line(2));
    BOOST_TEST(iterations(dc) == Ints({0, 2}));
}

BOOST_AUTO_TEST_CASE(what_does_not_form_a_domain_is_refused) {
    test::check_throws<DCException>([&] { read("mixed", global); }, {"Grid", "Poly"});
    test::check_throws<DCException>([&] { read("missing", global); }, {"missing"});
    for (const Mode mode : {create, update}) {
        open(dc, base, mode, {3, 2, 1}, {1, 0, 0});
        write_ints(dc, 0, "plain", {1});
        dc.writeDomain(0, ColTypeInt16(), 1, line(1), "short", {}, {}, grid, &global);
        dc.writeDomain(0, type, 1, line(2), "too long", {}, {}, grid, &global);
        dc.writeDomain(0, type, 1, line(0), "empty", Domain(zero, line(0)), {}, grid, nullptr);
        test::check_throws<DCException>([&] { read("short", {}); }, {"not permitted"});
        test::check_throws<DCException>([&] { dc.getLocalDomain(0, "short"); }, {"not permitted"});
    }
    open(dc, base, read_only, {}, {1, 0, 0});
    test::check_throws<DCException>([&] { read("plain", {}); }, {"_class"});
    test::check_throws<DCException>([&] { read("too long", {}); }, {"(1,1,1)", "(2,1,1)"});
    BOOST_TEST(read("empty", {})->getNumSubdomains() == 0U);
    BOOST_TEST(read("short", {})->getIndex(0)->getDataType() == DCDT_UNKNOWN);
}

BOOST_AUTO_TEST_CASE(older_files_lack_the_global_domain) {
    dc.close();
    const std::filesystem::path old = directory / "0_2_1_0.h5";
    test::edit_with_h5py(old, test::python_call("give_older_and_wrong_attributes"));
    open(dc, old, read_only);
    BOOST_TEST(dc.getGlobalDomain(0, "grid") == Domain(zero, {9, 4, 1}));
    BOOST_TEST(contents(read("grid", Domain({2, 1, 0}, line(2)))->getIndex(0)) == Ints({12, 13}));
    CHECK_REFUSED(read("poly", global), "_start", "[100]");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(parallel_domains, Parallel)

BOOST_AUTO_TEST_CASE(a_file_is_one_piece_and_requests_differ_by_rank) {
    const Domain global({10, 20, 0}, whole());
    const Domain mine = tile();
    const Ints values = cells(mine.getSize(), mine.getOffset(), digits);
    const Domain ignored({7, 7, 7}, {me(), 0, 0});
    reopen(create);
    dc.writeDomain(0, type, 2, mine.getSize(), "derived", ignored, global, grid, values.data());
    dc.writeDomain(0, whole(), mine.getOffset(), type, 2, mine.getSize(), "placed", global, grid,
                   values.data());
    dc.reserveDomain(0, whole(), 2, type, "reserved", global, grid);
    dc.append(0, mine.getSize(), 2, mine.getOffset(), "reserved", values.data());
    BOOST_TEST(dc.getLocalDomain(0, "derived") == Domain(zero, whole()));
    BOOST_TEST(dc.getGlobalDomain(0, "derived") == global);

    reopen(update);
    const Domain request(global.getOffset() + mine.getOffset(), mine.getSize());
    for (const char* name : {"derived", "placed", "reserved"}) {
        BOOST_TEST(contents(Container(dc.readDomain(0, name, request, nullptr))->getIndex(0)) ==
                   values);
    }
    const Container partly(dc.readDomain(0, "derived", is_last ? Domain() : request, nullptr));
    BOOST_TEST(partly->getNumSubdomains() == (is_last ? 0U : 1U));
    const Container nothing(dc.readDomain(0, "derived", Domain(zero, zero), nullptr));
    BOOST_TEST((nothing->getNumSubdomains() == 1 && nothing->getNumElements() == 0));
}

BOOST_AUTO_TEST_CASE(poly_data_is_that_of_all_ranks) {
    const Domain global({10, 20, 30}, {4, 4, 4});
    Dimensions total;
    Dimensions offset;
    reopen(create);
    dc.reserveDomain(0, line(2), &total, &offset, 1, type, "poly", global, poly);
    dc.append(0, line(2), 1, offset, "poly", &numbers[offset[0]]);
    dc.writeDomain(0, type, 1, line(0), "no particles", {}, global, poly, nullptr);
    dc.writeDomain(0, type, 1, line(0), "no cells", {}, global, grid, nullptr);
    write_ints(dc, 1, "other file", {1});

    reopen(read_only);
    IDomainCollector::DomDataClass found{};
    const Container lazy(
        dc.readDomain(0, "poly", is_last ? Domain(zero, zero) : global, &found, true));
    BOOST_TEST((found == poly && lazy->getNumElements() == total[0]));
    size_of(dc, 1, "other file");
    dc.readDomainLazy(lazy->getIndex(0));
    BOOST_TEST(Domain(*lazy->getIndex(0)) == global);
    BOOST_TEST(contents(lazy->getIndex(0)) == count_from(0, 2 * ranks()));
    for (const char* name : {"no particles", "no cells"}) {
        BOOST_TEST(Container(dc.readDomain(0, name, global, nullptr))->getNumSubdomains() == 0U);
    }
}

BOOST_AUTO_TEST_SUITE_END()

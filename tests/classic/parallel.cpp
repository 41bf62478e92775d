/// \file
/// The parallel collector, where all ranks do as they should.

#include "classic/parallel_support.hpp"

#include <fstream>

using namespace test::classic;
namespace fs = std::filesystem;

BOOST_FIXTURE_TEST_SUITE(parallel, Parallel)

BOOST_AUTO_TEST_CASE(the_layout_is_derived_from_the_counts) {
    reopen(create);
    const Domain mine = tile(3);
    const Dimensions ghosts(1, 1, 1);
    const Dimensions buffer = mine.getSize() + ghosts + ghosts;
    const Ints padded = cells(buffer, mine.getOffset() - ghosts, digits);
    dc.write(1, type, 3, Selection(buffer, mine.getSize(), ghosts), "cube", padded.data());
    dc.write(1, type, 2, tile().getSize(), "plane",
             cells(tile().getSize(), tile().getOffset(), digits).data());
    write_ints(dc, 1, "joined", count_from(test::rank() * (test::rank() - 1) / 2 + 1, me()));
    write_ints(dc, 1, "empty", {});

    for (const Mode mode : {read_only, merged, update}) {
        reopen(mode);
        BOOST_TEST(read_all(dc, 1, "cube") == cells(whole(3), zero, digits));
        BOOST_TEST(read_all(dc, 1, "plane") == cells(whole(), zero, digits));
        BOOST_TEST(name_of(dc.readMeta(1, "plane", {}, {}, size_read)) == "Int32");
        BOOST_TEST(size_read == whole());
        BOOST_TEST(size_of(dc, 1, "empty") == Dimensions());
        if (ranks() > 1) {
            BOOST_TEST(read_all(dc, 1, "joined") == count_from(1, ranks() * (ranks() - 1) / 2));
        }
    }
    dc.close();
    test::check_with_h5py(file(1), test::python_call("check_cube_and_empty"));
}

BOOST_AUTO_TEST_CASE(large_blocks_get_chunks_that_fit_them) {
    reopen(create);
    const Dimensions block(100, 90, 40);
    const auto value = [](int x, int y, int z) { return x + 1000 * y + 1000000 * z; };
    dc.write(0, type, 3, block, "a", cells(block, block * position, value).data());
    reopen(read_only);
    BOOST_TEST((read_all(dc, 0, "a") == cells(block * topology, zero, value)));
    test::check_with_h5py(file(0), "assert f['data/0/a'].chunks[1:] == (90, 100)");
}

BOOST_AUTO_TEST_CASE(what_nobody_writes_reads_as_zero) {
    reopen(create);
    const Ints ones(tile().getSize().getScalarSize(), 1);
    for (int round = 0; round < 3; ++round) {  // The space of this one is used again.
        dc.write(0, type, 2, tile().getSize(), "dirty", ones.data());
    }
    dc.remove(0, "dirty");
    dc.write(0, type, 2, tile().getSize(), "no buffer", is_last ? nullptr : ones.data());
    dc.write(0, type, 2, is_last ? zero : tile().getSize(), "no block", ones.data());
    const Dimensions global = line(2 * ranks() + 1);
    dc.write(0, global, line(is_last ? global[0] : 2 * me()), type, 1, line(is_last ? 0 : 1),
             "placed", ones.data());
    reopen(read_only);

    const auto sum = [&](const char* name) {
        const Ints values = read_all(dc, 0, name);
        return std::accumulate(values.begin(), values.end(), 0);
    };
    const auto others =
        static_cast<int>(whole().getScalarSize() - (topology[0] + 1) * (topology[1] + 1));
    BOOST_TEST(sum("no buffer") == others);
    BOOST_TEST(sum("no block") == others);
    BOOST_TEST(sum("placed") == test::size() - 1);
    BOOST_TEST(size_of(dc, 0, "placed") == global);
}

BOOST_AUTO_TEST_CASE(blocks_are_placed_and_read_anywhere) {
    reopen(create);
    const Dimensions global(2, ranks(), 1);
    const Dimensions row(2, 1, 1);
    const Dimensions reversed(0, ranks() - 1 - me(), 0);
    dc.write(0, global, reversed, type, 2, row, "a", cells(row, reversed, digits).data());
    dc.write(0, line(3), zero, type, 1, line(3), "same on all", numbers.data());
    write_ints(dc, 0, "empty", {});
    reopen(read_only);
    BOOST_TEST(read_all(dc, 0, "same on all") == Ints({0, 1, 2}));

    Ints buffer(6, -1);
    dc.read(0, row, {0, me(), 0}, "a", size_read, buffer.data());
    dc.read(0, {}, {1, me(), 0}, "a", {3, 2, 1}, {1, 1, 0}, size_read, buffer.data());
    const int first = 10 * test::rank();
    const Ints expected{first, first + 1, -1, -1, first + 1, -1};
    BOOST_TEST(buffer == expected);

    dc.read(0, zero, {2, ranks(), 0}, "a", size_read, buffer.data());
    BOOST_TEST(size_read == zero);
    dc.read(0, {9, 9, 9}, zero, "a", size_read, nullptr);
    BOOST_TEST(size_read == Dimensions(9, 9, 9));
    dc.read(0, line(4), zero, "empty", size_read, buffer.data());
    BOOST_TEST(size_read == line(4));
    BOOST_TEST(buffer == expected);
}

BOOST_AUTO_TEST_CASE(append_fills_a_reserved_dataset_independently) {
    reopen(create);
    Dimensions global;
    Dimensions offset;
    dc.reserve(0, tile().getSize(), &global, &offset, 2, type, "plane");
    BOOST_TEST(Domain(offset, global) == Domain(tile().getOffset(), whole()));
    dc.append(0, tile().getSize(), 2, offset, "plane",
              cells(tile().getSize(), offset, digits).data());
    dc.reserve(0, line(me() == 1 ? 0 : 2), nullptr, &offset, 1, type, "with an empty rank");
    BOOST_TEST(offset == Dimensions(2 * me() - (me() > 1 ? 2 : 0), 0, 0));

    dc.reserve(0, line(6), 1, type, "list");
    if (is_last) {
        for (const hsize_t index : {4U, 1U, 2U}) {
            dc.append(0, line(1), 1, line(index), "list", &numbers[index]);
        }
        dc.append(0, line(0), 1, line(6), "list", nullptr);
        BOOST_CHECK_THROW(dc.append(0, line(2), 1, line(5), "list", numbers.data()), DCException);
        BOOST_CHECK_THROW(dc.append(0, line(0), 1, line(7), "list", nullptr), DCException);
        BOOST_CHECK_THROW(dc.append(0, line(1), 1, zero, "missing", numbers.data()), DCException);
        BOOST_CHECK_THROW(dc.append(1, line(1), 1, zero, "list", numbers.data()), DCException);
    }
    reopen(read_only);
    BOOST_TEST(read_all(dc, 0, "plane") == cells(whole(), zero, digits));
    BOOST_TEST(read_all(dc, 0, "list") == Ints({0, 1, 2, 0, 4, 0}));
    test::check_with_h5py(file(0), "assert f['data/0/plane'].maxshape == (None, None)");
}

BOOST_AUTO_TEST_CASE(append_does_not_change_which_file_is_closed_next) {
    ParallelDataCollector two(MPI_COMM_WORLD, MPI_INFO_NULL, topology, 2);
    open(two, base, create);
    two.reserve(0, line(1), 1, type, "a");
    two.reserve(1, line(1), 1, type, "a");
    if (is_last) {
        two.append(0, line(1), 1, zero, "a", &numbers[5]);
    }
    write_ints(two, 2, "a", {1});
    open(two, base, read_only);
    BOOST_TEST(read_all(two, 0, "a") == Ints{5});
}

BOOST_AUTO_TEST_CASE(each_rank_reads_back_its_own_attribute) {
    reopen(create);
    const int mine = test::rank();
    const std::string text(1 + 3000 * me(), 'a');
    const char* const pointer = text.c_str();
    dc.writeAttribute(0, type, "g", "n", &mine);
    dc.writeAttribute(0, ColTypeString(text.size()), "g", "fixed", pointer);
    dc.writeAttribute(0, ColTypeString(), "g", "variable", static_cast<const void*>(&pointer));
    dc.writeAttribute(0, type, "g", "agreed", &mine);
    dc.writeAttribute(0, type, "g", "agreed", &numbers[9]);
    dc.writeGlobalAttribute(1, type, "n", &mine);
    dc.writeGlobalAttribute(0, type, "row", 1, line(3), numbers.data());

    const AttributeInfo kept = dc.readAttributeInfo(0, "g", "n", &topology);
    BOOST_TEST(text_of(dc.readAttributeInfo(0, "g", "fixed")) == text);
    BOOST_TEST(text_of(dc.readAttributeInfo(0, "g", "variable")) == text);
    BOOST_TEST(value_of(dc.readAttributeInfo(0, "g", "agreed")) == 9);
    reopen(read_only);
    BOOST_TEST(value_of(kept) == mine);
    BOOST_TEST(text_of(dc.readAttributeInfo(0, "g", "variable")) == "a");
    BOOST_TEST(value_of(dc.readGlobalAttributeInfo(1, "n")) == 0);
    CHECK_REFUSED(dc.readGlobalAttributeInfo(0, "n"), "no attribute");

    Ints row(4);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    dc.readGlobalAttribute(0, "row", row.data());
    dc.readAttribute(0, "g", "agreed", &row[3]);
#pragma GCC diagnostic pop
    BOOST_TEST(row == Ints({0, 1, 2, 9}));
}

BOOST_AUTO_TEST_CASE(an_attribute_goes_to_what_has_the_name_now) {
    reopen(create);
    write_ints(dc, 0, "g/a", {1});
    dc.remove(0, "g");
    dc.writeAttribute(0, type, "g/a", "n", &numbers[1]);
    write_ints(dc, 0, "b", {1});
    write_ints(dc, 0, "b", {2});
    dc.writeAttribute(0, type, "b", "n", &numbers[1]);
    dc.writeAttribute(0, type, "b", "n", &numbers[2]);
    reopen(read_only);
    BOOST_TEST(entries(dc, 0) == Names{"b:Int32"});
    BOOST_TEST(value_of(dc.readAttributeInfo(0, "g/a", "n")) == 1);
    BOOST_TEST(value_of(dc.readAttributeInfo(0, "b", "n")) == 2);
}

BOOST_AUTO_TEST_CASE(create_truncates_a_file_once_and_only_to_write) {
    reopen(create);
    for (const int id : {3, 4}) {
        write_ints(dc, id, "old", {1});
    }
    reopen(create);
    CHECK_REFUSED(entries(dc, 4), "run_7_4.h5");
    CHECK_REFUSED(dc.readAttributeInfo(4, "old", "n"));
    CHECK_REFUSED(dc.remove(4));
    CHECK_REFUSED(dc.remove(4, "old"));
    CHECK_REFUSED(dc.createReference(4, "old", 4, "r"));
    write_ints(dc, 3, "a", {1});
    write_ints(dc, 5, "a", {1});
    write_ints(dc, 3, "b", {1});
    BOOST_TEST(entries(dc, 3) == Names({"a:Int32", "b:Int32"}));
    reopen(read_only);
    BOOST_TEST(entries(dc, 4) == Names{"old:Int32"});
}

BOOST_AUTO_TEST_CASE(a_missing_file_is_created_by_writing_only) {
    reopen(read_only);
    BOOST_TEST(dc.getMaxID() == -1);
    CHECK_REFUSED(size_of(dc, 0, "a"), "run_7_0.h5");
    CHECK_REFUSED(open(dc, directory / "no/such", read_only), "No such file");
    CHECK_REFUSED(open(dc, directory / "no/such", update), "No such file");
    reopen(update);
    CHECK_REFUSED(size_of(dc, 0, "a"), "run_7_0.h5");
    BOOST_TEST(!fs::exists(file(0)));
    write_ints(dc, 0, "a", {test::rank()});
    BOOST_TEST(read_all(dc, 0, "a") == count_from(0, ranks()));

    dc.remove(0, "a");
    BOOST_TEST(entries(dc, 0).empty());
    dc.remove(0);
    CHECK_REFUSED(entries(dc, 0), "/data/0");
    BOOST_TEST(iterations(dc) == Ints{0});
}

BOOST_AUTO_TEST_CASE(a_full_name_holds_all_iterations) {
    const fs::path name = directory / "all.h5";
    open(dc, name, create);
    BOOST_TEST(dc.getMaxID() == -1);
    for (const int id : {10, 2, 30}) {
        write_ints(dc, id, "a", {id});
    }
    dc.remove(30);
    BOOST_TEST(iterations(dc) == Ints({2, 10}));
    open(dc, name, update);
    write_ints(dc, 7, "a", {7});
    open(dc, name, read_only);
    BOOST_TEST(iterations(dc) == Ints({2, 7, 10}));
    BOOST_TEST(dc.getMaxID() == 10);
    BOOST_TEST(read_all(dc, 2, "a") == Ints(ranks(), 2));

    SerialDataCollector serial(1);
    open(serial, name, read_only);
    BOOST_TEST(serial.getMaxID() == 10);
    serial.getMPISize(size_read);
    BOOST_TEST(size_read == topology);
}

BOOST_AUTO_TEST_CASE(the_listing_takes_canonical_numbers_only) {
    BOOST_TEST(dc.getMaxID() == -1);
    reopen(read_only);
    if (test::rank() == 0) {
        for (const char* end : {"10.h5", "9.h5", "0.h5", ".h5", "-1.h5", "+2.h5", "03.h5", "4_0.h5",
                                "5.h5.bak", "6", "2147483648.h5"}) {
            std::ofstream(base.string() + '_' + end).put('x');
        }
    }
    test::barrier();
    if (is_last) {
        BOOST_TEST(iterations(dc) == Ints({0, 9, 10}));
        BOOST_TEST(dc.getMaxID() == 10);
        dc.getMPISize(size_read);
        BOOST_TEST(size_read == topology);
    }
    CHECK_REFUSED(entries(dc, 9), "run_7_9.h5", "not an HDF5 file");
    open(dc, "/no series of this name", read_only);
    BOOST_TEST(iterations(dc).empty());
}

BOOST_AUTO_TEST_CASE(references_resolve_both_paths) {
    reopen(create);
    write_ints(dc, 0, "from/a", {test::rank()});
    dc.createReference(0, "from/a", 0, "to/new/r");
    CHECK_REFUSED(dc.createReference(0, "from/a", 1, "r"), "one iteration");
    BOOST_TEST(!fs::exists(file(1)));
    reopen(read_only);
    BOOST_TEST(read_all(dc, 0, "to/new/r") == count_from(0, ranks()));
}

BOOST_AUTO_TEST_CASE(collectors_coexist_on_any_communicator) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, test::rank() % 2, -test::rank(), &half);
    int count = 0;
    MPI_Comm_size(half, &count);
    MPI_Info hints = MPI_INFO_NULL;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "cb_buffer_size", "1048576");
    std::unique_ptr<DataCollector> own =
        std::make_unique<ParallelDataCollector>(half, hints, line(static_cast<hsize_t>(count)), 0);
    MPI_Info_free(&hints);
    MPI_Comm_free(&half);

    const fs::path name = directory / (test::rank() % 2 == 0 ? "even" : "odd");
    open(*own, name, create);
    reopen(create);
    write_ints(*own, 0, "a", {test::rank()});
    write_ints(dc, 0, "a", {test::rank()});
    own.reset();

    SerialDataCollector serial(1);
    open(serial, name.string() + "_0.h5", read_only);
    BOOST_TEST(read_all(serial, 0, "a").back() == test::rank() % 2);
    CHECK_REFUSED(ParallelDataCollector(MPI_COMM_NULL, MPI_INFO_NULL, {}, 1), "MPI_COMM_NULL");
}

BOOST_AUTO_TEST_SUITE_END()

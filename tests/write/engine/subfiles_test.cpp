/// \file
/// Iterations with subfiles: what they hold, and that they are whole or absent.

#include "whole/faults/workload.hpp"
#include "write/collector/harness.hpp"
#include "write/faults/shim.hpp"

#include <fstream>

using namespace cistern;
using namespace test;
using faults::Workload;
namespace fs = std::filesystem;

namespace {

struct SubfileRun : Run {
    /// Collective.
    [[nodiscard]] Names subfiles() const {
        Names names = files();
        std::erase_if(names, [](const std::string& name) { return !name.ends_with(".sub"); });
        return names;
    }

    [[nodiscard]] ParallelDataCollector open_with(Options options) const {
        options.subfiles = options.subfiles.value_or(ranks);
        return open(Access::create, options);
    }

    [[nodiscard]] std::int64_t stamp(std::uint64_t id) const {
        return Workload::stamp_of(Series::open(series).read(id));
    }

    /// Collective.
    void check_no_leftovers() const {
        on_first_rank([&] { BOOST_CHECK(Series::open(series).leftovers().empty()); });
    }

    Workload workload{.rows = 8};
    std::size_t rank_count = static_cast<std::size_t>(ranks);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(with_subfiles, SubfileRun)

BOOST_AUTO_TEST_CASE(the_option_is_a_word_or_a_count) {
    BOOST_CHECK(Options::parse("subfiles = 'node'").subfiles ==
                Options{.subfiles = "node"}.subfiles);
    BOOST_CHECK(Options::parse(R"({"subfiles": 4})").subfiles == Options{.subfiles = 4}.subfiles);
    BOOST_CHECK(Options::parse("subfiles = 'none'").subfiles == Subfiles());
    for (const char* text :
         {"subfiles = 0", "subfiles = -1", "subfiles = true", "subfiles = 'x'"}) {
        check_throws<UsageError>([&] { (void)Options::parse(text); }, {"subfiles", "\"node\""});
    }
    check_throws<UsageError>([] { (void)Subfiles("rank"); }, {"subfiles", "\"rank\""});
    check_fails_together<UsageError>([&] { (void)open_with({.subfiles = -2}); }, {"-2"});
}

BOOST_AUTO_TEST_CASE(every_reader_sees_one_iteration_also_in_another_directory) {
    const Shape whole{36, 50, 62};
    const Tile tile(whole);
    const Spread spread{30'000, 0, 50'001, 70'000};
    series = directory / "first/s%m";
    std::uint64_t id = 0;
    for (const Subfiles& subfiles : {Subfiles("node"), Subfiles(2), Subfiles(100)}) {
        for (Options options : {Options(), Options{.compression = Compression::gzip()},
                                Options{.checksum = true, .writers_per_node = 1}}) {
            options.subfiles = subfiles;
            ParallelDataCollector out = open_with(options);
            for (const bool in_background : {false, true}) {
                Writer step = out.begin(id++);
                step.write("particles/x", spread.rows());
                step.put("E", numbers_in(whole, tile.box), tiled(tile.grid, tile.box.shape));
                step.put("small", Ints{rank});
                step.set_attribute("E", "unit", 7);
                in_background ? step.commit_async() : step.commit();
                out.wait();
                const WriteStats stats = step.stats();
                BOOST_CHECK(options.compression || stats.bytes_stored >= stats.bytes_in);
                BOOST_CHECK_LE(stats.bytes_stored, 2 * stats.bytes_in);
            }
        }
    }
    on_first_rank([&] { fs::rename(directory / "first", directory / "second"); });
    ParallelDataCollector in(MPI_COMM_WORLD, directory / "second/s%m", Access::read_only,
                             {.max_open_files = 2});
    for (const std::uint64_t each : in.iterations()) {
        const Reader step = in.read(each);
        BOOST_CHECK(step.read<std::int32_t>("particles/x") == numbers(spread.total));
        BOOST_CHECK(step.read<std::int32_t>("E", tile.box) == numbers_in(whole, tile.box));
    }
    check_with_h5py(directory / "second/s%m_0.h5",
                    python_call("check_all_forms", {{"total", spread.total}}));
}

BOOST_AUTO_TEST_CASE(they_are_sealed_even_if_an_exception_ends_the_job) {
    try {
        ParallelDataCollector out = open_with({});
        Writer step = out.begin(0);
        step.put("x", numbers(10'000));
        step.commit_async();
        throw std::runtime_error("the solver has failed");
    } catch (const std::runtime_error&) {
        barrier();
    }
    BOOST_CHECK(Series::open(series).read(0).is_sealed());
    BOOST_CHECK(!subfiles().empty());
    for (const std::string& name : subfiles()) {
        BOOST_CHECK(Reader::open_file(directory / name).is_sealed());
    }
}

BOOST_AUTO_TEST_CASE(rounds_add_resize_and_remove) {
    constexpr int rows = 8192;
    const int total = rows * ranks;
    ParallelDataCollector out = open_with({});
    Writer step = out.begin(0);
    step.declare<std::int32_t>("grown", {0}, {.resizable = true});
    step.declare<std::int32_t>("sparse", {3 * total}, {.chunks = Chunks::none()});
    step.declare<std::int32_t>("empty", {3 * total}, {.chunks = Chunks::none()});
    step.write("gone/x", numbers(rows));
    step.write("grown", numbers(rows, 1 + rank * rows));
    step.write("grown", numbers(rows, 1 + total + rank * rows));
    step.resize("grown", {total + 5});
    step.write("sparse", numbers(rows, 1 + rank * rows),
               placed({3 * total}, {total + rank * rows}, {rows}));
    step.resize("grown", {total + 10});
    step.write("small", Ints{rank});
    step.remove("small");  // No subfile has it.
    step.remove("gone");
    step.write("gone", numbers(rows, 1 + rank * rows), joined(), {.chunks = Chunks{1000}});
    step.commit();

    const Reader in = out.read(0);
    Ints grown = numbers(total + 5);
    grown.resize(total + 10);
    BOOST_CHECK(in.read<std::int32_t>("grown") == grown);
    BOOST_CHECK(in.read<std::int32_t>("gone") == numbers(total));
    BOOST_CHECK(in.read<std::int32_t>("empty") == Ints(3 * total));
    check_with_h5py(directory / "sim_0.h5", python_call("check_grown_and_sparse", {{"n", total}}));
}

BOOST_AUTO_TEST_CASE(fill_values_and_conversions_apply) {
    constexpr int rows = 8192;
    const int total = rows * ranks;
    const Ints mine = numbers(rows, 1 + rank * rows);
    const Block first_half = placed({2 * total}, {rank * rows}, {rows});
    ParallelDataCollector out = open_with({});
    Writer step = out.begin(0);
    step.write("chunked", mine, first_half, {.store_as = type_of<float>(), .fill = -1});
    step.write("contiguous", mine, first_half, {.chunks = Chunks::none(), .fill = -1});
    step.commit();
    Ints expected = numbers(total);
    expected.resize(2 * expected.size(), -1);
    BOOST_CHECK(out.read(0).read<float>("chunked") ==
                std::vector<float>(expected.begin(), expected.end()));
    check_with_h5py(directory / "sim_0.h5", python_call("check_fill_values", {{"n", total}}));
}

BOOST_AUTO_TEST_CASE(blocks_merge_into_few_mappings_and_tiny_ones_stay_in_the_file) {
    const Shape whole{64 * ranks + 64, 256};
    ParallelDataCollector out = open_with({});
    Writer step = out.begin(0);
    for (int k = 0; k < 63; ++k) {  // A grid of 8 by 8 without its last block.
        const Box box{{64 * rank + k / 8 * 8, k % 8 * 32}, {8, 32}};
        step.put("patches", numbers_in(whole, box), placed(whole, box.offset, box.shape));
        step.put("scattered", numbers(100),
                 placed({100'000 * ranks}, {(63 * rank + k) * 200}, {100}));
    }
    step.commit();
    check_with_h5py(directory / "sim_0.h5", python_call("check_patches", {{"n", ranks}}));
}

BOOST_AUTO_TEST_CASE(a_small_or_abandoned_iteration_leaves_no_subfile) {
    ParallelDataCollector out = open_with({});
    write_mark(out, 1);
    check_mark(1);
    {
        Writer step = out.begin(2);
        step.write("x", numbers(10'000));
        BOOST_CHECK_EQUAL(subfiles().size(), rank_count);
        check_no_leftovers();  // They are those of a running job.
    }
    out.wait();
    BOOST_CHECK(files() == Names{"sim_1.h5"});
}

BOOST_AUTO_TEST_CASE(a_kill_during_replacement_or_removal_leaves_a_whole_iteration) {
    ParallelDataCollector out = open_with({.keep_last = 1});
    workload.write(out, 1, 10);
    const Names old = subfiles();
    int moments = 0;
    if (rank == 0) {  // Only this rank changes what readers see.
        fs::permissions(directory / "sim_1.h5", fs::perms(0640));
        faults::observe(fs::canonical(directory), [&](faults::Call) {
            const Ids ids = Series::open(series).iterations();
            BOOST_CHECK(!ids.empty());
            BOOST_CHECK(std::ranges::all_of(ids, [&](auto id) { return stamp(id) > 0; }));
            ++moments;
        });
    }
    workload.write(out, 1, 20);
    const Names replaced = subfiles();
    BOOST_CHECK(replaced.size() == rank_count && replaced != old);
    BOOST_CHECK(fs::status(directory / replaced.back()).permissions() == fs::perms(0640));
    BOOST_CHECK_EQUAL(stamp(1), 20);
    workload.write(out, 2, 30);
    static_cast<void>(faults::heal());
    BOOST_CHECK(rank != 0 || moments > 10);
    BOOST_CHECK_EQUAL(files().size(), rank_count + 1);
    out.remove(2);
    BOOST_CHECK(files().empty());
}

BOOST_AUTO_TEST_CASE(a_failure_in_one_subfile_fails_all_ranks) {
    ParallelDataCollector out = open_with({.durable = true});
    workload.write(out, 1, 10);
    const Names before = files();
    for (const auto call : {faults::Call::open, faults::Call::write, faults::Call::sync}) {
        for (const bool in_background : {false, true}) {
            workload.in_background = in_background;
            const auto write = [&] {
                Writer step = out.begin(1);
                if (is_last) {
                    faults::fail_call(fs::canonical(directory), call, 0, {});
                }
                step.put("x", numbers(10'000));
                in_background ? step.commit_async() : step.commit();
                out.wait();
            };
            const std::string culprit = "rank " + std::to_string(ranks - 1);
            check_fails_together<IoError>(write, {culprit, ".sub", "Input/output error"});
            static_cast<void>(faults::heal());
            BOOST_CHECK(files() == before);
        }
    }
    BOOST_CHECK_EQUAL(stamp(1), 10);
}

BOOST_AUTO_TEST_CASE(a_missing_subfile_is_named_and_its_iteration_set_aside_with_the_others) {
    ParallelDataCollector out = open_with({});
    workload.write(out, 1, 10);
    workload.write(out, 2, 20);
    const std::string lost = subfiles().back();
    on_first_rank([&] { fs::remove(directory / lost); });
    check_throws<FormatError>([&] { (void)stamp(2); }, {lost, "missing"});
    BOOST_CHECK(out.restore([](const Reader& in) { (void)Workload::stamp_of(in); }) == 1U);
    workload.write(out, 2, 30);
    BOOST_CHECK_EQUAL(subfiles().size(), 3 * rank_count - 1);
    check_no_leftovers();
    on_first_rank([&] {
        fs::remove(directory / "sim_2.h5.damaged");
        BOOST_CHECK_EQUAL(Series::open(series).leftovers().size(), rank_count - 1);
    });
}

BOOST_AUTO_TEST_CASE(retention_does_not_count_an_iteration_that_lacks_a_subfile) {
    ParallelDataCollector out = open_with({.compression = Compression::gzip(), .keep_last = 2});
    workload.write(out, 1, 10);
    workload.write(out, 2, 20);
    const std::string lost = subfiles().back();
    on_first_rank([&] { fs::remove(directory / lost); });
    workload.write(out, 3, 30);
    BOOST_CHECK(out.iterations() == (Ids{1, 2, 3}));
    workload.write(out, 4, 40);
    BOOST_CHECK(out.iterations() == (Ids{3, 4}));
    BOOST_CHECK_EQUAL(subfiles().size(), 2 * rank_count);
}

BOOST_AUTO_TEST_CASE(retention_accepts_datasets_of_which_no_subfile_has_anything) {
    constexpr std::uint64_t length = 100'000;
    ParallelDataCollector out = open_with({.keep_last = 1});
    for (std::uint64_t id = 1; id <= 3; ++id) {
        Writer step = out.begin(id);
        step.declare<std::int32_t>("unwritten", {length}, {.chunks = Chunks::none()});
        step.write("emptied", Ints(length), joined(), {.resizable = true});
        step.resize("emptied", {0});
        const std::uint64_t own = rank == 0 ? length : 0;
        step.write("cut", Ints(own), placed({2 * length}, {length}, {own}), {.resizable = true});
        step.resize("cut", {length / 2});
        step.commit();
    }
    BOOST_CHECK(out.iterations() == Ids{3});
    BOOST_CHECK(out.read(3).read<std::int32_t>("cut") == Ints(length / 2));
}

BOOST_AUTO_TEST_CASE(subfiles_stay_while_a_copied_renamed_or_unreadable_file_may_need_them) {
    ParallelDataCollector out = open_with({});
    workload.write(out, 1, 10);
    on_first_rank([&] {
        fs::copy_file(directory / "sim_1.h5", directory / "best_1.h5");
        Series::open(directory / "best").remove(1);
        BOOST_CHECK_EQUAL(stamp(1), 10);
        fs::rename(directory / "sim_1.h5", directory / "kept");
        BOOST_CHECK(Series::open(series).leftovers().empty());
        fs::remove(directory / "kept");
        BOOST_CHECK_EQUAL(Series::open(series).leftovers().size(), rank_count);
        BOOST_CHECK(!Series::open(series).latest());
        std::ofstream(directory / "sim_1.h5") << "damaged";
        BOOST_CHECK(Series::open(series).leftovers().empty());
    });
}

BOOST_AUTO_TEST_CASE(what_cannot_work_is_refused) {
    check_fails_together<UsageError>([&] { (void)open_with({.engine = Engine::mpio}); },
                                     {"subfiles", "direct"});
    ParallelDataCollector out = open(Access::append, {.subfiles = 2});
    workload.write(out, 1, 10);
    check_fails_together<UsageError>([&] { (void)out.begin(1); }, {"sim_1.h5", "cistern repack"});
    BOOST_CHECK_EQUAL(stamp(1), 10);
    series = directory / "all.h5";
    check_fails_together<UsageError>([&] { (void)open_with({}); }, {"subfiles", "all.h5"});
}

BOOST_AUTO_TEST_SUITE_END()

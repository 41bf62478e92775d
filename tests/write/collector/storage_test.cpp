/// \file
/// How bytes get into the file: chunks, filters, background commits, and the figures on them.

#include "write/collector/harness.hpp"

#include <malloc.h>

#include <fstream>
#include <random>
#include <sstream>

using namespace cistern;
using namespace test;

namespace {

Names filters_of(const Stored& stored, const std::string& name) {
    Names names;
    for (const FilterInfo& filter : stored->info(name).filters) {
        names.push_back(filter.name);
    }
    return names;
}

/// Writes the numbers of `whole` under five names, each spread in another way.
void write_every_layout(Writer& step, const Shape& whole) {
    const Tile tile(whole);
    step.write("tiles", numbers_in(whole, tile.box), tiled(tile.grid, tile.box.shape));

    const std::uint64_t ranks = test::size();
    const std::uint64_t rank = test::rank();
    step.write("one rank", rank + 1 == ranks ? numbers(whole.elements()) : Ints(),
               rank + 1 == ranks ? joined(whole) : joined());

    for (std::uint64_t column = rank; column < whole[1]; column += ranks) {
        const Box box{{0, column}, {whole[0], 1}};
        step.put("columns", numbers_in(whole, box), placed(whole, box.offset, box.shape));
    }
    const std::uint64_t band = whole[0] / 3 / ranks;
    for (std::uint64_t round = 0; round < 3; ++round) {
        const Box box{{(round * ranks + rank) * band, 0}, {band, whole[1]}};
        step.put("flushes", numbers_in(whole, box), placed(whole, box.offset, box.shape));
        step.write("grown", numbers_in(whole, box), joined(box.shape), {.resizable = true});
    }
}

/// Each setting has options, and the filters that they must give.
void check_every_layout(Run& run, const std::vector<std::pair<Options, Names>>& settings) {
    const Shape whole{252, 101};
    for (const auto& setting : settings) {
        const auto& [options, filters] = setting;
        const auto write_it = [&] {
            return run.write(
                0, [&](Writer& step) { write_every_layout(step, whole); }, Access::create,
                setting.first);
        };
        if (!filters.empty() && !has_filters()) {
            check_fails_together<UsageError>(write_it, {"mpio", "\"tiles\""});
            continue;
        }
        const Stored stored = write_it();
        for (const char* name : {"tiles", "one rank", "columns", "flushes", "grown"}) {
            stored.has(name, whole, numbers(whole.elements()));
            BOOST_CHECK(filters_of(stored, name) == filters);
            BOOST_CHECK(!options.compression ||
                        stored->info(name).stored_bytes < 2 * whole.elements());
        }
    }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(storage, Run)

BOOST_AUTO_TEST_CASE(ranks_share_compressed_chunks, *needs_filters()) {
    const Spread rows{13, 0, 20, 17};
    const Stored stored = write(0, [&](Writer& step) {
        for (const char* name : {"a", "b"}) {
            step.write(name, rows.rows(30, name[0]), joined({rows.mine, 30}),
                       {Chunks({16, 16}), Compression::gzip(6)});
        }
    });
    stored.has("a", {rows.total, 30}, numbers(30UL * rows.total, 'a'));
    stored.has("b", {rows.total, 30}, numbers(30UL * rows.total, 'b'));
    stored.h5py(python_call("check_gzip"));
}

BOOST_AUTO_TEST_CASE(compressed_files_are_the_same_on_any_number_of_threads) {
    // Chunks of one rank and of several, and chunks that are stored twice.
    const Shape whole{1512, 601};
    const auto file_on = [&](std::size_t threads) {
        const Stored stored = write(
            0, [&](Writer& step) { write_every_layout(step, whole); }, Access::create,
            {.engine = Engine::direct, .compression = Compression::gzip(), .threads = threads});
        for (const char* name : {"tiles", "one rank", "columns", "flushes", "grown"}) {
            BOOST_TEST((stored->read<std::int32_t>(name) == numbers(whole.elements())), name);
        }
        std::ostringstream bytes;
        bytes << std::ifstream(directory / "sim_0.h5", std::ios::binary).rdbuf();
        return std::move(bytes).str();
    };
    const std::string on_one = file_on(1);
    BOOST_TEST(on_one.size() > 10'000U);
    BOOST_TEST((file_on(4) == on_one));
}

BOOST_AUTO_TEST_CASE(threads_encode_a_batch_while_the_one_before_is_stored) {
    const Shape whole{150, 256, 250};
    const Ints values = numbers(whole.elements());
    const Stored stored = write(
        0,
        [&](Writer& step) {
            step.write("field", is_last ? values : Ints(), is_last ? joined(whole) : joined());
        },
        Access::create,
        {.engine = Engine::direct, .compression = Compression::lz4(), .threads = 3});
    BOOST_TEST((stored->read<std::int32_t>("field") == values));
}

BOOST_AUTO_TEST_CASE(stock_filters_work_for_every_layout_or_are_refused_by_name) {
    check_every_layout(*this, {{{.compression = Compression::gzip()}, {"shuffle", "gzip"}},
                               {{.checksum = true}, {"fletcher32"}},
                               {{.chunks = Chunks({50, 40}), .collective = true}, {}}});
}

BOOST_AUTO_TEST_CASE(zstd_and_lz4_work_for_every_layout_or_are_refused_by_name,
                     *needs_conda_python()) {
    check_every_layout(*this, {{{.compression = Compression::zstd(), .checksum = true},
                                {"shuffle", "zstd", "fletcher32"}},
                               {{.compression = Compression::lz4(), .chunks = Chunks({50, 40})},
                                {"shuffle", "lz4"}}});
}

BOOST_AUTO_TEST_CASE(noise_hardly_grows_when_compressed, *needs_filters()) {
    std::mt19937 random(1);
    Ints noise(5000UL * ranks);
    std::ranges::generate(noise, random);
    const Stored stored = write(0, [&](Writer& step) {
        step.write("x", std::span(noise).subspan(5000UL * rank, 5000), joined(),
                   {Chunks({5000}), Compression::gzip()});
    });
    stored.has("x", noise);
    const int framing = 32;  // The headers of a zlib stream and its blocks.
    BOOST_CHECK_LE(stored->info("x").stored_bytes, (20000 + framing) * ranks);
}

BOOST_AUTO_TEST_CASE(rules_and_rank_0s_options_choose_the_storage, *needs_filters()) {
    const Options options = Options::parse(R"(
        compression = "gzip"
        datasets = [{pattern = "fields/*", compression = "zstd", chunks = [3]},
                    {pattern = "flat", chunks = "none"}])");
    const Stored stored = write(
        0,
        [&](Writer& step) {
            for (const char* name : {"fields/E", "flat", "other"}) {
                step.put(name, Ints(4, rank));
            }
            step.put("fields/own", Ints(4), joined(), {.compression = Compression::none()});
        },
        Access::create, rank == 0 ? options : Options{.compression = Compression::lz4()});
    BOOST_CHECK(filters_of(stored, "fields/E") == (Names{"shuffle", "zstd"}));
    BOOST_CHECK(filters_of(stored, "other") == (Names{"shuffle", "gzip"}));
    BOOST_CHECK(filters_of(stored, "fields/own").empty());
    BOOST_CHECK_EQUAL(stored->info("fields/own").chunks, Shape{3});
    BOOST_CHECK_EQUAL(stored->info("flat").chunks, Shape());
}

BOOST_AUTO_TEST_CASE(hints_are_copied) {
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "cb_nodes", "1");
    MPI_Info_set(info, "romio_no_indep_rw", "true");  // As it is, it would hang HDF5.
    ParallelDataCollector out = open(Access::create, {.info = info});
    MPI_Info_free(&info);
    write_mark(out, 1);
    check_mark(1);
}

BOOST_AUTO_TEST_CASE(stock_hdf5_extends_the_files) {
    write(0, [&](Writer& step) {
        step.write("plain", numbers(3000, 3000 * rank), joined(), {.resizable = true});
        step.write("packed", numbers(3000, 3000 * rank), joined(),
                   {Chunks({700}), gzip_or_none(), true});
        step.write("sparse", Ints{1}, placed({100000}, {rank}, {1}));
    }).h5py(python_call("change_and_reopen"));
}

BOOST_AUTO_TEST_CASE(a_background_commit_is_published_by_the_next_collective_call) {
    ParallelDataCollector out = open();
    const Ints borrowed = numbers(50000, 50000 * rank);
    for (const std::uint64_t id : {0, 1, 2, 3}) {
        Writer step = out.begin(id);
        BOOST_CHECK(Series::open(series).latest() ==
                    (id > 0 ? std::optional(id - 1) : std::nullopt));
        step.put("borrowed", borrow(borrowed));
        step.put("moved", Ints(borrowed), joined(),
                 {.compression = id % 2 == 0 ? gzip_or_none() : Compression::none()});
        step.set_attribute("", "id", id);
        step.commit_async();
        if (id == 0) {
            out.wait();
        } else if (id == 1) {
            BOOST_CHECK(out.latest() == id);
        }
    }
    out.close();
    BOOST_CHECK_EQUAL(files().size(), 4);
    for (const std::uint64_t id : {0, 1, 2, 3}) {
        const Stored stored(series, id);
        stored.has("borrowed", numbers(50000UL * ranks, 0));
        stored.has("moved", numbers(50000UL * ranks, 0));
        BOOST_CHECK_EQUAL(stored->attribute<std::uint64_t>("", "id"), id);
    }
}

BOOST_AUTO_TEST_CASE(the_destructor_finishes_a_background_commit) {
    {
        ParallelDataCollector out = open();
        Writer step = out.begin(0);
        step.put("x", Ints{rank});
        step.commit_async();
    }
    Stored(series, 0).has("x", numbers(ranks, 0));
}

BOOST_AUTO_TEST_CASE(past_its_bound_on_one_rank_a_background_commit_is_a_plain_one) {
    ParallelDataCollector out = open(Access::create, {.max_async_bytes = 100});
    Writer step = out.begin(0);
    step.put("x", numbers(is_last ? 1000 : 0));
    step.commit_async();
    Stored(series, 0).has("x", numbers(1000));
}

BOOST_AUTO_TEST_CASE(the_copies_for_a_background_commit_stay_within_its_bound) {
    const auto allocated_bytes = [] {
        const struct mallinfo2 heap = mallinfo2();
        return heap.uordblks + heap.hblkhd;
    };
    // Such short blocks are all put together by rank 0. There is room to keep a few of the copies.
    constexpr int datasets = 1600;
    constexpr std::size_t count = 3900;
    const Ints values = numbers(count, static_cast<int>(count) * rank);
    const std::uint64_t bound = (datasets + 100) * count * sizeof(std::int32_t);
    ParallelDataCollector out =
        open(Access::create, {.engine = Engine::direct, .max_async_bytes = bound});
    Writer step = out.begin(0);
    for (int index = 0; index < datasets; ++index) {
        step.put(std::to_string(index), borrow(values));
    }
    const std::size_t before = allocated_bytes();
    step.commit_async();
    BOOST_CHECK_LT(allocated_bytes(), before + 3 * bound / 2);
    out.wait();
    Stored(series, 0).h5py(python_call("check_many_datasets"));
}

BOOST_AUTO_TEST_CASE(stats_tell_where_bytes_and_time_went) {
    ParallelDataCollector out = open();
    Writer step = out.begin(3);
    BOOST_CHECK_EQUAL(step.id(), 3);
    BOOST_CHECK_EQUAL(step.file_pattern(), "sim_%T.h5");
    step.write("plain", Ints(1000));
    step.write("packed", Ints(100000), joined(), {.compression = gzip_or_none()});
    step.commit();

    const WriteStats stats = step.stats();
    BOOST_CHECK(stats.engine == engine_under_test());
    BOOST_CHECK_EQUAL(stats.bytes_in, 404000 * ranks);
    BOOST_CHECK_EQUAL(stats.bytes_stored, 4000UL * ranks + out.read(3).info("packed").stored_bytes);
    BOOST_CHECK_EQUAL(stats.rounds, 2);
    for (const PhaseTime& phase : {stats.plan, stats.metadata, stats.write, stats.publish}) {
        BOOST_CHECK_GT(phase.slowest_seconds, 0);
        BOOST_CHECK_LE(phase.seconds, phase.slowest_seconds);
        BOOST_CHECK(rank != phase.slowest_rank || phase.seconds == phase.slowest_seconds);
        check_same_on_all_ranks(std::to_string(phase.slowest_rank));
    }
}

BOOST_AUTO_TEST_CASE(an_iteration_outlives_a_chunk_index_that_overflows_the_metadata_cache) {
    const Ints values = numbers(100'000);
    write(1, [&](Writer& step) {
        step.write("x", rank == 0 ? values : Ints(), joined(), {.chunks = Chunks{1}});
    }).has("x", values);
}

BOOST_AUTO_TEST_SUITE_END()

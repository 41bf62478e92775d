/// \file
/// Iterations that are large enough to overflow every cache, and to add levels to every tree. Each
/// is written as a new file and then changed. Cistern's reader and h5py judge every value.

#include "write/collector/harness.hpp"

using namespace cistern;
using namespace test;

namespace {

/// The elements of `box`, in an array of shape `whole` that holds the numbers from `first` on.
Ids counting(const Shape& whole, const Box& box, std::uint64_t first) {
    Ids values = positions(whole, box);
    for (std::uint64_t& value : values) {
        value += first;
    }
    return values;
}

Ids counting(std::uint64_t count, std::uint64_t first) {
    return counting({count}, {{0}, {count}}, first);
}

/// What a change adds to the numbers that it overwrites.
constexpr std::uint64_t changed = 1'000'000'000;

struct Sizes : Run {
    /// Commits iteration 0, which stays as it is unless `work` changes it.
    void commit(const Work& work) const {
        ParallelDataCollector out = open(Access::read_write, options);
        Writer step = out.begin(0);
        work(step);
        step.commit();
        out.close();
    }

    /// Rank 0 runs the script on `it`, the iteration, while the last rank reads the datasets.
    void judge(const std::string& script, const std::function<void(const Reader&)>& read) const {
        const Series found = Series::open(series);
        if (rank == 0) {
            BOOST_CHECK_EQUAL(
                run(python_command(found.file(0), "it = f['data/0']\n" + script, "r")), 0);
        }
        if (is_last) {
            BOOST_CHECK_NO_THROW(read(found.read(0)));
        }
        barrier();
    }

    void put(Writer& step, const std::string& name, const Shape& whole, const Box& box,
             std::uint64_t first, const DatasetOptions& settings = {}) const {
        step.put(name, counting(whole, box, first), placed(whole, box.offset, box.shape), settings);
    }

    void many_datasets() const;
    void many_chunks() const;
    void many_blocks() const;
    void many_rounds() const;

    Options options;
};

/// The change removes every fourth dataset, overwrites every fourth, and adds 1,000.
void Sizes::many_datasets() const {
    constexpr std::uint64_t count = 20'000;
    const Shape whole{4, 6};
    const Tile tile(whole);
    const auto write_one = [&](Writer& step, std::uint64_t k, std::uint64_t first) {
        step.put(std::to_string(k), counting(whole, tile.box, first),
                 tiled(tile.grid, tile.box.shape), {Chunks({4, 3})});
    };
    commit([&](Writer& step) {
        for (std::uint64_t k = 0; k < count; ++k) {
            write_one(step, k, k);
            step.set_attribute(std::to_string(k), "number", k);
        }
    });
    commit([&](Writer& step) {
        for (std::uint64_t k = 0; k < count; k += 4) {
            step.remove(std::to_string(k));
            write_one(step, k + 1, changed + k + 1);
        }
        for (std::uint64_t k = count; k < count + 1000; ++k) {
            write_one(step, k, k);
        }
    });
    judge(python_call("check_many_datasets", {{"changed", changed}}), [&](const Reader& reader) {
        std::uint64_t right = 0;
        for (const std::string& name : reader.datasets()) {
            const std::uint64_t k = std::stoull(name);
            const std::uint64_t first = k + (k % 4 == 1 && k < count ? changed : 0);
            right += reader.read<std::uint64_t>(name) == counting(24, first) ? 1 : 0;
        }
        BOOST_CHECK_EQUAL(right, 16'000U);
    });
}

/// A million chunks. The change overwrites 10,000 of them, and adds as many.
void Sizes::many_chunks() const {
    const Shape before{1000, 4000};
    const Shape after{1010, 4000};
    const auto put_rows = [&](Writer& step, const Shape& whole, std::uint64_t start,
                              std::uint64_t end, std::uint64_t first) {
        // In blocks of five rows, since parallel HDF5 takes kilobytes for each chunk of a call.
        for (std::uint64_t row = start + 5UL * rank; row < end; row += 5UL * ranks) {
            put(step, "x", whole, {{row, 0}, {5, 4000}}, first, {Chunks({1, 4}), {}, true});
        }
    };
    commit([&](Writer& step) { put_rows(step, before, 0, 1000, 1); });
    commit([&](Writer& step) {
        step.resize("x", after);
        put_rows(step, after, 990, 1010, changed + 1);
    });
    judge(python_call("check_many_chunks", {{"changed", changed}}), [&](const Reader& reader) {
        Ids expected = counting(after.elements(), 1);
        for (std::size_t at = 990UL * 4000; at < expected.size(); ++at) {
            expected[at] += changed;
        }
        BOOST_CHECK(reader.read<std::uint64_t>("x") == expected);
    });
}

/// 100,000 blocks in no order, with a row of zeros below each. The change fills those rows.
void Sizes::many_blocks() const {
    constexpr std::uint64_t count = 100'000;
    const Shape whole{800, 750};
    for (const std::uint64_t row : {0, 1}) {
        commit([&](Writer& step) {
            for (std::uint64_t k = rank; k < count; k += ranks) {
                const std::uint64_t place = k * 7919 % count;
                put(step, "x", whole, {{place / 250 * 2 + row, place % 250 * 3}, {1, 3}}, 1);
            }
        });
        judge(python_call("check_many_blocks", {{"row", row}}), [&](const Reader& reader) {
            Ids expected = counting(whole.elements(), 1);
            for (std::size_t at = 0; row == 0 && at < expected.size(); ++at) {
                expected[at] = at / 750 % 2 == 0 ? expected[at] : 0;
            }
            BOOST_CHECK(reader.read<std::uint64_t>("x") == expected);
        });
    }
}

/// 20,000 rounds in a new file, and 2,000 in the change. Each resizes, and places a row.
void Sizes::many_rounds() const {
    const auto add_rows = [&](std::uint64_t start, std::uint64_t end) {
        commit([&](Writer& step) {
            if (start == 0) {
                step.declare<std::uint64_t>("x", {0, 3}, {Chunks({8, 3}), {}, true});
                step.flush();
            }
            for (std::uint64_t row = start; row < end; ++row) {
                const Shape whole{row + 1, 3};
                step.resize("x", whole);
                if (row % ranks == static_cast<std::uint64_t>(rank)) {
                    put(step, "x", whole, {{row, 0}, {1, 3}}, 1);
                }
                step.flush();
            }
        });
    };
    add_rows(0, 20'000);
    add_rows(20'000, 22'000);
    judge("assert np.array_equal(it['x'], np.arange(1, 66001).reshape(22000, 3))",
          [](const Reader& reader) {
              BOOST_CHECK(reader.read<std::uint64_t>("x") == counting(66'000, 1));
          });
    BOOST_CHECK_LT(std::filesystem::file_size(Series::open(series).file(0)), 3 * 8 * 66'000U);
}

struct FilteredSizes : Sizes {
    FilteredSizes() { options = {.compression = Compression::gzip(), .checksum = true}; }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sizes, Sizes)

BOOST_AUTO_TEST_CASE(twenty_thousand_chunked_datasets) { many_datasets(); }
BOOST_AUTO_TEST_CASE(a_million_chunks) { many_chunks(); }
BOOST_AUTO_TEST_CASE(a_hundred_thousand_blocks) { many_blocks(); }
BOOST_AUTO_TEST_CASE(twenty_thousand_rounds) { many_rounds(); }

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(filtered_sizes, FilteredSizes, *needs_filters())

BOOST_AUTO_TEST_CASE(twenty_thousand_chunked_datasets) { many_datasets(); }
BOOST_AUTO_TEST_CASE(a_million_chunks) { many_chunks(); }
BOOST_AUTO_TEST_CASE(a_hundred_thousand_blocks) { many_blocks(); }
BOOST_AUTO_TEST_CASE(twenty_thousand_rounds) { many_rounds(); }

BOOST_AUTO_TEST_SUITE_END()

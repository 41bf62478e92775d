/// \file
/// Any thread may use any reader, one read uses several, and a forked child can read.
#include "base/sys/file.hpp"
#include "write/collector/harness.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <future>

namespace {

using namespace cistern;
using test::Ints;
using test::numbers;

constexpr int iterations = 3;
constexpr int small_datasets = 40;
constexpr std::uint64_t side = 400;

struct Threads : test::Run {
    /// Chunks with and without filters, small datasets with named axes, and a reused group.
    Threads() {
        ParallelDataCollector out = open(Access::create, {.checksum = true});
        for (int id = 0; id < iterations; ++id) {
            Writer step = out.begin(static_cast<std::uint64_t>(id));
            step.write("packed", field, joined({side, side}),
                       {.chunks = Chunks{64, 48}, .compression = Compression::gzip()});
            for (int index = 0; index < small_datasets; ++index) {
                const std::string name = "small/" + std::to_string(index);
                step.write(name, numbers(5, id + index), joined(), {.dimensions = {"x"}});
                step.set_attribute(name, "index", index);
            }
            if (id == 0) {
                step.write("mesh/p", numbers(3000));
            } else {
                step.reuse("mesh", 0);
            }
            step.commit();
        }
    }

    /// Boost's checks are for one thread, so this only says whether all was right.
    [[nodiscard]] bool reads_right(const Reader& in, int id) const {
        bool is_right =
            in.read<int>("packed") == field && in.read<int>("mesh/p") == numbers(3000) &&
            in.read<double>("packed", {{70, 5}, {1, 1}}).at(0) == field[70 * side + 5] &&
            in.datasets().size() == small_datasets + 2;
        for (int index = 0; index < small_datasets; ++index) {
            const std::string name = "small/" + std::to_string(index);
            is_right = is_right && in.read<int>(name) == numbers(5, id + index) &&
                       in.info(name).dimensions == test::Names{"x"} &&
                       in.attribute<int>(name, "index") == index;
        }
        return is_right;
    }

    Ints field = numbers(side * side);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(threads, Threads)

BOOST_AUTO_TEST_CASE(threads_share_readers_a_series_and_too_few_descriptors) {
    const Series files = Series::open(series, 3);
    auto collector = open(Access::read_only, {.max_open_files = 2});
    const std::vector<Reader> shared{collector.read(0), collector.read(1), collector.read(2)};
    std::vector<std::future<bool>> results;
    results.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
        results.push_back(std::async(std::launch::async, [&, thread] {
            bool is_right = true;
            for (int round = 0; round < iterations; ++round) {
                const int id = (round + thread / 2) % iterations;
                const auto index = static_cast<std::size_t>(id);
                is_right = is_right && reads_right(shared[index], id) &&
                           reads_right(files.read(files.iterations().at(index)), id);
            }
            return is_right;
        }));
    }
    for (std::future<bool>& result : results) {
        BOOST_CHECK(result.get());
    }
}

BOOST_AUTO_TEST_CASE(values_and_errors_do_not_depend_on_the_number_of_threads) {
    const Ints large = numbers(3'000'000);
    write(7, [&](Writer& step) { step.write("large", large, joined({1000, 3000})); });
    const std::filesystem::path file = Series::open(series).file(0);
    std::vector<std::string> errors;
    for (const bool is_damaged : {false, true}) {
        for (const std::size_t count : {1U, 2U, 7U}) {
            const Series files = Series::open(series, count);
            if (is_damaged) {
                errors.push_back(test::check_throws<FormatError>(
                    [&] { (void)files.read(0).read<int>("packed"); }, {"the chunk at"}));
                BOOST_CHECK_EQUAL(errors.back(), errors.front());
            } else {
                BOOST_CHECK(reads_right(files.read(0), 0));
                BOOST_CHECK(files.read(7).read<int>("large") == large);
            }
        }
        // The field's chunks come first in the file, and this spoils several.
        sys::File(file, sys::File::Mode::update).write(6000, std::vector(5000, std::byte{1}));
    }
}

BOOST_AUTO_TEST_CASE(a_child_reads_what_another_thread_was_reading_at_the_fork) {
    const Reader in = Series::open(series, 1).read(1);
    BOOST_REQUIRE(reads_right(in, 1));
    std::atomic<bool> is_over = false;
    std::future<void> other = std::async(std::launch::async, [&] {
        for (int index = 0; !is_over; index = (index + 1) % small_datasets) {
            (void)in.info("small/" + std::to_string(index));
        }
    });
    for (int round = 0; round < 10; ++round) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(reads_right(in, 1) ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        BOOST_CHECK_EQUAL(status, 0);
    }
    is_over = true;
    other.get();
}

BOOST_AUTO_TEST_SUITE_END()

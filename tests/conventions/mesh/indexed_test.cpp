#include "conventions/fixture.hpp"
#include "format/seal/extent.hpp"
#include "write/collector/harness.hpp"
#include "write/routing/delivery.hpp"

#include <fstream>
#include <numeric>
#include <random>

namespace {

using namespace cistern;
using Ids = std::vector<std::int64_t>;
using Values = std::vector<double>;

Ids shuffled(std::size_t count, std::int64_t step = 1) {
    Ids ids(count);
    for (std::size_t index = 0; index < count; ++index) {
        ids[index] = static_cast<std::int64_t>(index) * step;
    }
    std::ranges::shuffle(ids, std::mt19937(count));
    return ids;
}

/// Rows that tell their id, and are never zero.
Values rows_of(const Ids& ids, int width = 1, double plus = 0) {
    Values values;
    for (const std::int64_t id : ids) {
        for (int column = 0; column < width; ++column) {
            values.push_back(static_cast<double>(id * 10 + column + 1) + plus);
        }
    }
    return values;
}

/// A whole dataset that has these rows, and `other` elsewhere.
Values dataset_with(std::size_t rows, const Ids& ids, int width = 1, double other = 0) {
    Values values(rows * static_cast<std::size_t>(width), other);
    for (const std::int64_t id : ids) {
        std::ranges::copy(rows_of({id}, width), values.begin() + id * width);
    }
    return values;
}

/// What this process has read through system calls.
std::uint64_t bytes_read() {
    std::string label;
    std::uint64_t bytes = 0;
    std::ifstream("/proc/self/io") >> label >> bytes;
    return bytes;
}

struct Fixture : test::SeriesFixture {
    /// Collective. Checks both ways to read.
    void check_reads(const Reader& in, const char* name, const Block& block,
                     const Values& expected) const {
        ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", Access::read_only);
        Values alone(expected.size(), -1);
        Values together = alone;
        in.read_into(name, alone, block);
        series.read_into(in, name, together, block);
        BOOST_CHECK(alone == expected);
        BOOST_CHECK(together == expected);
    }

    /// Ids of any density and in any clusters, some given twice, against a plain model.
    void check_random_ids(const DatasetOptions& options) const {
        for (unsigned seed = 0; seed < 8; ++seed) {
            std::mt19937 random(seed);
            const std::size_t rows = 1 + random() % (seed % 2 == 0 ? 40'000 : 50);
            const int width = 1 + static_cast<int>(random() % 4);
            const auto draw = [&] {
                const std::size_t first = random() % 2 * (random() % rows);
                Ids ids(random() % 4 * (random() % rows) / 4);
                std::ranges::generate(ids, [&] { return first + random() % (rows - first); });
                return ids;
            };
            Values expected(rows * static_cast<std::size_t>(width));
            Ids mine;
            Ids wanted;
            for (int rank = test::size(); rank-- > 0;) {
                const Ids given = draw();
                const Ids asked = draw();
                for (const std::int64_t id : given) {
                    std::ranges::copy(rows_of({id}, width, rank * 0.125),
                                      expected.begin() + id * width);
                }
                mine = rank == test::rank() ? given : mine;
                wanted = rank == test::rank() ? asked : wanted;
            }
            const Reader in = write([&](Writer& step) {
                step.write("u", rows_of(mine, width, test::rank() * 0.125),
                           indexed(rows, mine, {width}).shared(), options);
            });
            BOOST_CHECK_MESSAGE(in.read<double>("u") == expected, "seed " << seed);
            Values part;
            for (const std::int64_t id : wanted) {
                part.insert(part.end(), expected.begin() + id * width,
                            expected.begin() + (id + 1) * width);
            }
            check_reads(in, "u", indexed(rows, wanted, {width}), part);
        }
    }

    void check_each_byte_is_read_once(const DatasetOptions& options) const {
        const std::size_t rows = 200'000;
        const Ids mine = test::part_of(shuffled(rows));
        Values values(mine.size());
        std::ranges::generate(values, std::mt19937_64(1));
        const Block nodes = indexed(rows, mine);
        write([&](Writer& step) { step.write("u", values, nodes, options); });
        // Threads would each check the extents of the seal that their chunks share.
        const Reader in = Series::open(directory / "sim", 1).read(0);
        const std::uint64_t stored = in.info("u").stored_bytes;

        ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", Access::read_only);
        Values back(mine.size());
        std::uint64_t bytes = bytes_read();
        series.read_into(in, "u", back, nodes);
        bytes = bytes_read() - bytes;
        MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        BOOST_CHECK(back == values);
        // Where two ranks' shares meet, both check that extent of the seal.
        const auto borders = static_cast<std::uint64_t>(test::size() - 1);
        BOOST_CHECK_LE(bytes, stored + stored / 50 + borders * seal::extent_bytes);
    }
};

struct Node {
    std::int32_t tag;
    double value;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(indexed_blocks, Fixture)

BOOST_AUTO_TEST_CASE(rows_go_to_their_ids) {
    const std::size_t rows = 100'000;
    const Ids mine = test::part_of(shuffled(rows));
    const Block nodes = indexed(rows, mine, {3});
    const Reader in = write([&](Writer& step) {
        step.write("v", rows_of(mine, 3), nodes);
        if (!mine.empty()) {
            step.put("p", rows_of(mine), nodes.rows_of({}));
        }
        step.put("none", Values(), indexed(4, Ids(), {2}));
    });
    judge(test::python_call("check_rows"));
    check_reads(in, "v", nodes, rows_of(mine, 3));
    check_reads(in, "p", indexed(rows, {7, 99'999, 7, 0}), rows_of({7, 99'999, 7, 0}));
}

BOOST_AUTO_TEST_CASE(random_ids_match_a_model) { check_random_ids({}); }

BOOST_AUTO_TEST_CASE(random_ids_match_a_model_when_compressed) {
    check_random_ids({.compression = test::gzip_or_none()});
}

BOOST_AUTO_TEST_CASE(a_collective_read_reads_each_byte_once) { check_each_byte_is_read_once({}); }

BOOST_AUTO_TEST_CASE(a_collective_read_reads_each_chunk_once) {
    check_each_byte_is_read_once({.chunks = Chunks{30'000}, .compression = test::gzip_or_none()});
}

BOOST_AUTO_TEST_CASE(ids_are_any_range_of_integers) {
    const int first = 2 * test::rank();
    const int rows = 2 * test::size();
    const Values values = rows_of({first + 1, first});
    const Reader in = write([&](Writer& step) {
        step.write("view", values,
                   indexed(rows, std::views::iota(first, first + 2) | std::views::reverse));
        std::vector<std::uint8_t> ids{static_cast<std::uint8_t>(first + 1),
                                      static_cast<std::uint8_t>(first)};
        step.put("copied", borrow(values), indexed(rows, ids));
        ids = {0, 0};
    });
    const auto count = static_cast<std::size_t>(rows);
    BOOST_CHECK(in.read<double>("view") == dataset_with(count, shuffled(count)));
    BOOST_CHECK(in.read<double>("copied") == in.read<double>("view"));
}

BOOST_AUTO_TEST_CASE(rows_may_lie_within_a_buffer_or_in_structs) {
    const Ids mine = test::part_of(shuffled(50));
    const Values values = rows_of(mine, 2);
    Values padded((mine.size() + 1) * 5, -1);
    std::vector<Node> structs;
    for (std::size_t index = 0; index < values.size(); ++index) {
        padded[(index / 2 + 1) * 5 + 1 + index % 2 * 2] = values[index];
        structs.push_back({7, values[index]});
    }
    const Block nodes = indexed(50, mine, {2});
    const Block inside = nodes.within({mine.size() + 1, 5}, {1, 1}, {1, 2});
    const Reader in = write([&](Writer& step) {
        step.write("padded", padded, inside);
        step.write("member", member(structs, &Node::value), nodes);
    });
    BOOST_CHECK(in.read<double>("padded") == dataset_with(50, shuffled(50), 2));
    check_reads(in, "member", inside, padded);
    std::vector<Node> back(structs.size(), {7, 0});
    in.read_into("padded", member(back, &Node::value), nodes);
    BOOST_CHECK(std::ranges::equal(back, values, {}, &Node::value));
    BOOST_CHECK(std::ranges::all_of(back, [](const Node& node) { return node.tag == 7; }));
}

BOOST_AUTO_TEST_CASE(a_rank_may_give_several_blocks_and_strings_of_any_width) {
    const int rank = test::rank();
    const int ranks = test::size();
    const auto text = [](int id) { return std::string(static_cast<std::size_t>(id + 1), 'x'); };
    const Reader in = write([&](Writer& step) {
        step.put("names", std::vector{text(ranks + rank)},
                 indexed(2 * ranks, {ranks + rank}).shared());
        step.put("names", std::vector{std::string("late"), text(rank)},
                 indexed(2 * ranks, {ranks + rank, rank}).shared());
    });
    const auto names = in.read<std::string>("names");
    for (int id = 0; id < 2 * ranks; ++id) {
        BOOST_CHECK_EQUAL(names.at(static_cast<std::size_t>(id)), text(id));
    }
}

BOOST_AUTO_TEST_CASE(rows_that_nobody_gives_keep_their_value) {
    const std::size_t rows = 30'000;
    const Ids thirds = shuffled(rows / 3, 3);
    const Ids mine = test::part_of(thirds);
    const Block nodes = indexed(rows, mine);
    write([&](Writer& step) {
        step.write("zero", rows_of(mine), nodes);
        step.write("filled", rows_of(mine), nodes, {.fill = -9.5});
        step.write("narrow", rows_of(mine), nodes, {.store_as = type_of<float>(), .fill = -9.5});
        step.write("old", Values(test::rank() == 0 ? rows : 0, 5));
    });
    const Reader in =
        write([&](Writer& step) { step.write("old", rows_of(mine), nodes); }, Access::read_write);
    BOOST_CHECK(in.read<double>("zero") == dataset_with(rows, thirds));
    BOOST_CHECK(in.read<double>("filled") == dataset_with(rows, thirds, 1, -9.5));
    BOOST_CHECK(in.read<double>("narrow") == dataset_with(rows, thirds, 1, -9.5));
    BOOST_CHECK(in.read<double>("old") == dataset_with(rows, thirds, 1, 5));
}

BOOST_AUTO_TEST_CASE(gaps_spare_a_resized_dataset_and_placed_blocks) {
    constexpr std::size_t rows = 9000;
    const Ids thirds = shuffled(rows / 3, 3);
    const Ids mine = test::rank() == 0 ? thirds : Ids();
    const Block nodes = indexed(rows, mine);
    const bool is_last = test::rank() == test::size() - 1;
    write([&](Writer& step) {
        step.write("old", Values(test::rank() == 0 ? rows : 0, 5), joined(), {.resizable = true});
        if (is_last) {
            step.put("mixed", rows_of({1}), placed({rows}, {1}, {1}));
        }
        step.write("mixed", rows_of(mine), nodes);
    });
    const Reader in = write(
        [&](Writer& step) {
            if (is_last) {
                step.resize("old", {rows});
            }
            step.write("old", rows_of(mine), nodes);
        },
        Access::append);
    Ids mixed = thirds;
    mixed.push_back(1);
    BOOST_CHECK(in.read<double>("mixed") == dataset_with(rows, mixed));
    BOOST_CHECK(in.read<double>("old") == dataset_with(rows, thirds, 1, 5));
}

BOOST_AUTO_TEST_CASE(a_value_in_another_row_need_not_fit_the_type) {
    const Reader in = write([&](Writer& step) { step.write("n", test::part_of(Ids{1, 1000, 3})); });
    std::vector<std::int8_t> small(2);
    in.read_into("n", small, indexed(3, {2, 0}));
    BOOST_CHECK((small == std::vector<std::int8_t>{3, 1}));
    test::check_throws<MismatchError>([&] { in.read_into("n", small, indexed(3, {2, 1})); });
}

BOOST_AUTO_TEST_CASE(a_route_is_kept_until_any_rank_has_other_ids) {
    const comm::Communicator comm(MPI_COMM_WORLD);
    const Block nodes = indexed(100, {test::rank() + 50, test::rank()});
    const auto route = routing::delivery_for(comm, *nodes.spec().ids);
    BOOST_CHECK(routing::delivery_for(comm, *nodes.shared().rows_of({3}).spec().ids) == route);
    const Block changed = test::is_last_rank() ? indexed(100, {99}) : nodes;
    BOOST_CHECK(routing::delivery_for(comm, *changed.spec().ids) != route);
}

BOOST_AUTO_TEST_CASE(a_rank_owns_as_many_rows_as_it_gives_however_ids_cluster) {
    const comm::Communicator comm(MPI_COMM_WORLD);
    Ids mine;
    for (std::int64_t index = 0; index < (test::rank() == 1 ? 3 : 5000); ++index) {
        const std::int64_t id = index * test::size() + test::rank();
        mine.push_back(index % 100 == 0 ? (std::int64_t{1} << 61) - id : id * id);
    }
    const Block nodes = indexed(std::int64_t{1} << 62, mine);
    BOOST_CHECK(std::ranges::is_sorted(nodes.spec().ids->sorted()));
    BOOST_CHECK_EQUAL(routing::delivery_for(comm, *nodes.spec().ids)->distinct, mine.size());
}

BOOST_AUTO_TEST_CASE(bad_ids_are_named_with_their_ranks) {
    const std::string last = "rank " + std::to_string(test::size() - 1);
    const auto with = [&](const Block& block) -> Work {
        return [=](Writer& step) {
            step.write(
                "u", Values(2),
                test::is_last_rank() ? block : indexed(99, {test::rank() + 10, test::rank()}));
        };
    };
    check_refused(with(indexed(99, {50, 99})), {last, "\"u\"", "id 99", "position 1", "below 99"});
    check_refused(with(indexed(99, {-4, 50}).shared()), {last, "id -4", "position 0"});
    check_refused(with(indexed(99, {50, 50})), {"id 50 is given twice, by " + last, "shared()"});
    check_refused(with(indexed(99, {50, 51, 52})), {last, "expected 3 elements, received 2"});
    check_refused(with(indexed(-1, {50, 51})), {last, "number of rows"});
    check_refused(with(indexed(99, {50, 51}).flattened()), {last, "flattened"});
    check_refused(with(joined().shared()), {last, "indexed"});
    if (test::size() > 1) {
        check_refused(with(indexed(99, {50, 10})), {"id 10", "by rank 0 and by " + last});
        check_refused<MismatchError>(with(indexed(98, {50, 51})), {last, "[99]", "[98]"});
        check_refused<MismatchError>(with(indexed(99, {50}, {2})), {last, "[99]", "[99, 2]"});
    }
}

BOOST_AUTO_TEST_CASE(a_collective_read_fails_on_all_ranks) {
    const Reader in = write([&](Writer& step) {
        step.write("u", test::part_of(Values(4)));
        step.write("v", test::part_of(Values(4)));
    });
    ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", Access::read_only);
    Values one(1);
    const auto read = [&](const char* name, const Block& block) {
        return [&, name, block] {
            const bool is_bad = test::is_last_rank();
            series.read_into(in, is_bad ? name : "u", one, is_bad ? block : indexed(4, {0}));
        };
    };
    test::check_fails_together<UsageError>(read("u", indexed(4, {4})), {"\"u\"", "id 4"});
    test::check_fails_together<UsageError>(read("u", joined()), {"indexed"});
    test::check_fails_together<NotFoundError>(read("w", indexed(4, {0})), {"\"w\""});
    test::check_fails_together<MismatchError>(read("u", indexed(5, {0})), {"[4]", "[5]"});
    if (test::size() > 1) {
        test::check_fails_together<MismatchError>(read("v", indexed(4, {0})), {"\"u\"", "\"v\""});
    }
    test::check_fails_together<PeerError>(
        [&] {
            series.restore([&](const Reader&) {
                if (test::is_last_rank()) {
                    throw std::runtime_error("no mesh");
                }
                read("u", indexed(4, {0}))();
            });
        },
        {"no mesh"});
    read("u", indexed(4, {3}))();
}

BOOST_AUTO_TEST_CASE(a_background_commit_takes_indexed_blocks) {
    const Ids mine = test::part_of(shuffled(1000));
    ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", Access::create);
    auto step = series.begin(0);
    step.put("u", rows_of(mine), indexed(1000, mine));
    step.commit_async();
    BOOST_CHECK(series.read(0).read<double>("u") == dataset_with(1000, shuffled(1000)));
}

BOOST_AUTO_TEST_SUITE_END()

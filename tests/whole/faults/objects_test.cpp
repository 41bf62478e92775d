/// \file
/// Traces every write on an imitation of Lustre, and finds which nodes wrote each storage object.

#include "whole/faults/lustre.hpp"
#include "write/collector/dice.hpp"
#include "write/faults/shim.hpp"

#include <cistern/cistern.hpp>

#include <array>
#include <bit>
#include <set>

using namespace cistern;
namespace fs = std::filesystem;
using test::Dice;

namespace {

constexpr std::uint64_t unit = 65536;
using Numbers = std::vector<std::int64_t>;

/// Values that compress unevenly.
Numbers numbers_at(std::uint64_t first, std::uint64_t count) {
    Numbers numbers(count);
    std::ranges::generate(numbers, [at = first]() mutable {
        ++at;
        return static_cast<std::int64_t>(at / 5000 % 2 == 0 ? at : at * 0x9e3779b97f4a7c15);
    });
    return numbers;
}

struct Traced : faults::Lustre {
    static constexpr std::size_t most_stripes = 4096;

    Traced() {
        faults::trace([this](int descriptor, std::uint64_t offset, std::uint64_t size) {
            if (fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor)).extension() !=
                ".sub") {
                for (std::uint64_t k = offset / unit; k * unit < offset + size; ++k) {
                    writers.at(k) = 1U << static_cast<unsigned>(test::rank() / ranks_per_node);
                }
            }
        });
    }

    /// Collective. For each object of a file with stripes of `unit`, a bit for each node that has
    /// written it since the last call.
    std::vector<unsigned> writers_of_objects(std::size_t objects) {
        MPI_Allreduce(MPI_IN_PLACE, writers.data(), most_stripes, MPI_UNSIGNED, MPI_BOR,
                      MPI_COMM_WORLD);
        std::vector<unsigned> nodes(objects);
        for (std::size_t stripe = 0; stripe < most_stripes; ++stripe) {
            nodes[stripe % objects] |= std::exchange(writers[stripe], 0);
        }
        return nodes;
    }

    int ranks_per_node = 1;
    std::array<unsigned, most_stripes> writers{};
};

/// Writes columns in uneven parts, plain, compressed or cut back, and metadata of up to several
/// stripes. Returns each column's length.
std::map<std::string, std::uint64_t> write_random(Dice& dice, Writer& step) {
    std::map<std::string, std::uint64_t> lengths;
    const auto rank = static_cast<std::size_t>(test::rank());
    for (std::uint64_t left = 1 + dice.below(4); left > 0; --left) {
        const std::string name = "column" + std::to_string(left);
        const std::uint64_t length = 2 + dice.below(dice.one_in(3) ? 300 : 100'000);
        const auto cuts = dice.cuts(length, static_cast<std::size_t>(test::size()));
        const std::uint64_t count = cuts[rank + 1] - cuts[rank];
        DatasetOptions options;
        if (dice.one_in(2)) {
            options.compression = Compression::gzip(1);
        }
        const bool is_cut = dice.one_in(2);
        options.resizable = is_cut;
        if (dice.one_in(2)) {
            options.chunks = Shape{1 + length / (1 + dice.below(300))};
        }
        step.write(name, numbers_at(cuts[rank], count), placed({length}, {cuts[rank]}, {count}),
                   options);
        lengths[name] = length;
        if (is_cut) {
            lengths[name] = 1 + dice.below(length - 1);
            step.resize(name, {lengths[name]});
        }
    }
    for (std::uint64_t left = dice.one_in(2) ? dice.below(40) : 0; left > 0; --left) {
        step.set_attribute("", "table" + std::to_string(left), numbers_at(left, 1000));
    }
    return lengths;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(objects, Traced, *test::needs_peers())

BOOST_AUTO_TEST_CASE(each_object_is_written_by_one_node_whatever_count_is_granted) {
    for (const unsigned seed : test::seeds(40)) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        Dice dice(seed);
        ranks_per_node = 1 + static_cast<int>(dice.below(static_cast<unsigned>(test::size() - 1)));
        split_into_nodes(ranks_per_node);
        const std::uint64_t count = 1 + dice.below(6);
        granted = faults::lustre::plain(unit, static_cast<std::uint16_t>(count));
        Options options;
        options.writers_per_node = 1 + dice.below(2);
        options.seal = !dice.one_in(5);
        const bool is_one_file = dice.one_in(5);
        if (!is_one_file && dice.one_in(5)) {
            options.subfiles = 2;
        }
        ParallelDataCollector out(MPI_COMM_WORLD,
                                  directory / (std::to_string(seed) + (is_one_file ? ".h5" : "")),
                                  Access::create, options);
        Writer step = out.begin(1);
        const auto lengths = write_random(dice, step);
        dice.one_in(3) ? step.commit_async() : step.commit();
        out.wait();
        for (const unsigned nodes : writers_of_objects(count)) {
            BOOST_CHECK_LE(std::popcount(nodes), 1);
        }
        const Reader file = out.read(1);
        BOOST_CHECK(file.is_sealed() == options.seal);
        for (const auto& [name, length] : lengths) {
            BOOST_CHECK(file.read<std::int64_t>(name) == numbers_at(0, length));
        }
    }
}

BOOST_AUTO_TEST_CASE(all_nodes_share_the_work_of_one_and_leave_no_holes) {
    split_into_nodes(1);
    targets = 100;
    constexpr std::uint64_t length = 300'000;
    ParallelDataCollector out(MPI_COMM_WORLD, directory / "sim", Access::create,
                              {.stripe_bytes = unit});
    Writer step = out.begin(1);
    step.write("column", numbers_at(0, test::rank() == 1 ? length : 0), joined());
    step.commit();
    const auto nodes = writers_of_objects(static_cast<std::size_t>(test::size()));
    for (std::size_t object = 0; object < nodes.size(); ++object) {
        BOOST_CHECK_EQUAL(nodes[object], 1U << object);
    }
    BOOST_CHECK_LT(fs::file_size(directory / "sim_1.h5"), 8 * length + unit / 8);
    BOOST_CHECK(out.read(1).read<std::int64_t>("column") == numbers_at(0, length));
}

BOOST_AUTO_TEST_CASE(a_failure_to_write_for_another_node_fails_the_commit_on_all) {
    split_into_nodes(1);
    granted = faults::lustre::plain(unit, 2);
    ParallelDataCollector out(MPI_COMM_WORLD, directory / "sim", Access::create);
    const std::vector<std::string> no_shelters;
    int failures = 0;
    for (; failures < 100; ++failures) {
        // Rank 1 has nothing of its own. It gets values, metadata and the seal's pages.
        faults::fail_call(root, faults::Call::write, test::rank() == 1 ? failures : -1,
                          no_shelters);
        try {
            Writer step = out.begin(1);
            step.write("column", numbers_at(0, test::rank() == 0 ? 10'000 : 0), joined());
            for (std::uint64_t table = 0; table < 16; ++table) {
                step.set_attribute("", "table" + std::to_string(table), numbers_at(table, 1000));
            }
            step.commit();
            break;
        } catch (const IoError& error) {
            test::check_same_on_all_ranks(error.what());
            BOOST_CHECK(out.iterations().empty());
        }
    }
    BOOST_CHECK_GE(failures, 4);
    BOOST_CHECK(out.read(1).read<std::int64_t>("column") == numbers_at(0, 10'000));
}

BOOST_AUTO_TEST_CASE(rank_0_finishes_a_background_commit_alone_if_the_ranks_part) {
    split_into_nodes(1);
    granted = faults::lustre::plain(unit, 3);
    for (const std::string form : {"none", "node"}) {
        {
            ParallelDataCollector out(MPI_COMM_WORLD, directory / form, Access::create,
                                      Options::parse("subfiles='" + form + "'"));
            Writer step = out.begin(1);
            step.put("column", numbers_at(0, test::rank() == 1 ? 50'000 : 0), joined());
            step.commit_async();
            if (test::rank() != 0) {
                test::check_throws<Error>([&] { static_cast<void>(out.begin(2)); });
            }
        }
        test::barrier();
        const Reader file = Series::open(directory / form).read(1);
        BOOST_CHECK(file.is_sealed());
        BOOST_CHECK(file.read<std::int64_t>("column") == numbers_at(0, 50'000));
    }
}

BOOST_AUTO_TEST_CASE(under_the_sites_layout_each_node_writes_stripes_of_its_own) {
    using namespace faults::lustre;
    split_into_nodes(1);
    granted = layouts[directory] = composite({{plain(unit, 2)}, {plain(1U << 28U, 2), extension}});
    ParallelDataCollector out(MPI_COMM_WORLD, directory / "sim", Access::create);
    Writer step = out.begin(1);
    step.write("column", numbers_at(0, 100'000), joined());
    step.commit();
    const std::vector<unsigned> by_stripe = writers_of_objects(most_stripes);
    std::set<unsigned> nodes(by_stripe.begin(), by_stripe.end());
    nodes.erase(0);
    BOOST_CHECK_EQUAL(std::ssize(nodes), test::size());
    BOOST_CHECK(
        std::ranges::all_of(nodes, [](unsigned bits) { return std::has_single_bit(bits); }));
}

BOOST_AUTO_TEST_SUITE_END()

/// \file
/// The planner's rules for clusters under seeded random use: no stripe belongs to two nodes, and on
/// Lustre no storage object does.

#include "write/collector/dice.hpp"
#include "write/layout/chunk_table.hpp"
#include "write/layout/file_space.hpp"
#include "write/layout/free_space.hpp"

#include <boost/test/unit_test.hpp>

using namespace cistern;
using namespace cistern::layout;
using test::Dice;

namespace {

/// Ranks dealt out to nodes at random.
NodeMap random_nodes(Dice& dice, int ranks) {
    std::vector<int> lowest;
    lowest.reserve(static_cast<std::size_t>(ranks));
    for (int rank = 0; rank < ranks; ++rank) {
        lowest.push_back(rank == 0 || dice.one_in(4) ? rank : lowest[dice.below(lowest.size())]);
    }
    return NodeMap(lowest);
}

/// The ranges that have been handed out.
struct Taken {
    void add(std::uint64_t address, std::uint64_t bytes) {
        const auto next = ends.lower_bound(address);
        BOOST_CHECK(next == ends.end() || next->first >= address + bytes);
        BOOST_CHECK(next == ends.begin() || std::prev(next)->second <= address);
        ends[address] = address + bytes;
        total += bytes;
    }

    std::map<std::uint64_t, std::uint64_t> ends;
    std::uint64_t total = 0;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(space)

BOOST_AUTO_TEST_CASE(each_stripe_has_one_owner_and_holds_that_nodes_chunks) {
    for (const unsigned seed : test::seeds(200)) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        Dice dice(seed);
        const std::size_t nodes = 1 + dice.below(6);
        const std::uint64_t stripe = dice.pick<std::uint64_t>({64, 1000, 4096});
        FileSpace space(nodes, stripe, 72);
        FileSpace other = space;  // Of a rank that is only told of changes.
        Taken taken;
        taken.add(0, 72);
        std::map<std::uint64_t, std::size_t> owners;  // Of stripes, when they were first used.
        const auto check_owner = [&](std::uint64_t address) {
            const std::size_t node = space.owner_of(address).node;
            BOOST_CHECK(owners.try_emplace(address / stripe, node).first->second == node);
            return node;
        };
        for (int turn = 0; turn < 40; ++turn) {
            const std::uint64_t bytes =
                1 + dice.below(dice.pick<std::uint64_t>({stripe / 8, 5 * stripe}));
            if (dice.one_in(4)) {
                std::vector<NodeRange> sources;
                for (const std::uint64_t start : dice.cuts(bytes - 1, 1 + dice.below(5))) {
                    sources.push_back({start, dice.below(nodes)});
                }
                const std::uint64_t address = space.take_shared(bytes, sources);
                taken.add(address, bytes);
                for (std::uint64_t at = 0; at < bytes; at += 1 + dice.below(stripe)) {
                    check_owner(address + at);
                }
            } else {
                const std::size_t node = dice.below(nodes);
                const std::uint64_t count = dice.below(6);
                const Places places = space.take(node, count, bytes);
                for (std::uint64_t index = 0; index < count; ++index) {
                    const std::uint64_t address = places.address(index);
                    taken.add(address, bytes);
                    BOOST_CHECK(check_owner(address) == node &&
                                check_owner(address + bytes - 1) == node);
                    BOOST_CHECK(space.owner_of(address).end >= address + bytes);
                }
            }
            if (dice.one_in(3) || turn == 39) {
                Packer out;
                space.pack_changes(out);
                for (FileSpace* const rank : {&space, &other}) {
                    Unpacker in(out.bytes());
                    rank->apply_changes(in);
                }
            }
        }
        for (const auto& [number, node] : owners) {
            BOOST_CHECK(other.owner_of(number * stripe).node == node);
            BOOST_CHECK(other.owner_of(number * stripe + stripe - 1).node == node);
        }
        BOOST_CHECK_EQUAL(space.end(), taken.ends.rbegin()->second);
        BOOST_CHECK(nodes > 1 || space.end() == taken.total);
        // The metadata follows in stripes that are new, or node 0's.
        const auto last = owners.find(space.open_end() / stripe);
        BOOST_CHECK(space.open_end() >= space.end() && (last == owners.end() || last->second == 0));
    }
}

BOOST_AUTO_TEST_CASE(dealt_stripes_give_each_object_one_node_and_leave_no_gap) {
    for (const unsigned seed : test::seeds(300)) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        Dice dice(seed);
        const std::size_t nodes = 2 + dice.below(12);
        const auto objects = dice.pick<std::uint64_t>({nodes, 1 + dice.below(3 * nodes)});
        const auto stripe = dice.pick<std::uint64_t>({128, 1000, 4096});
        FileSpace space(nodes, stripe, 72, objects);
        FileSpace other = space;  // Of a rank that is only told of changes.
        Taken taken;
        taken.add(0, 72);
        const std::size_t busy_nodes = 1 + dice.below(nodes);
        for (std::uint64_t turns = dice.below(40); turns > 0; --turns) {
            const std::uint64_t bytes = 1 + dice.below(dice.one_in(2) ? stripe / 8 : 5 * stripe);
            const std::size_t node = dice.below(busy_nodes);
            if (dice.one_in(4)) {
                const std::vector<NodeRange> sources{{0, node}, {bytes / 2, dice.below(nodes)}};
                taken.add(space.take_shared(bytes, sources), bytes);
                continue;
            }
            const std::uint64_t count = dice.below(6);
            const Places places = space.take(node, count, bytes);
            for (std::uint64_t index = 0; index < count; ++index) {
                taken.add(places.address(index), bytes);
            }
        }
        // The metadata, and then each node's table of the seal.
        const std::uint64_t data_end = space.open_end();
        const std::uint64_t metadata_bytes = 1 + dice.below(4 * stripe);
        taken.add(data_end, metadata_bytes);
        space.take_open_end(data_end + metadata_bytes);
        Packer out;
        space.pack_changes(out);
        Unpacker in(out.bytes());
        other.apply_changes(in);
        Taken sealed;
        for (std::size_t node = 0; node < nodes; ++node) {
            for (const FileRange& range : other.taken_by(node)) {
                sealed.add(range.address, range.size);
                for (std::uint64_t at = range.address; at < std::min(range.end(), data_end);
                     at = space.owner_of(at).end) {
                    BOOST_CHECK_EQUAL(space.owner_of(at).node, node);
                }
                BOOST_CHECK(node == 0 || range.end() <= data_end);
            }
        }
        BOOST_CHECK_EQUAL(sealed.total, space.end());
        for (std::size_t node = 1; node < nodes; ++node) {
            const std::uint64_t bytes = 1 + dice.below(stripe);
            taken.add(space.take(node, bytes), bytes);
        }
        BOOST_CHECK_EQUAL(space.open_end(), taken.total);

        // Every byte, up to past the end where the seal's trailer goes.
        std::map<std::uint64_t, std::size_t> owners;  // By object.
        for (std::uint64_t at = 0; at < space.end() + objects * stripe;
             at += 1 + dice.below(stripe)) {
            const auto [node, end] = other.owner_of(at);
            BOOST_CHECK_EQUAL(space.owner_of(at).node, node);
            for (std::uint64_t k = at / stripe; k * stripe < end; ++k) {
                BOOST_CHECK_EQUAL(owners.try_emplace(k % objects, node).first->second, node);
            }
        }
        BOOST_CHECK_EQUAL(owners.at(0), 0U);
        std::vector<std::uint64_t> shares(nodes);
        for (const auto& [object, node] : owners) {
            ++shares.at(node);
        }
        BOOST_CHECK_LE(std::ranges::max(shares) - std::ranges::min(shares), 1U);
    }
}

BOOST_AUTO_TEST_CASE(every_rank_has_a_writer_on_every_node_and_writers_are_few) {
    for (const unsigned seed : test::seeds(100)) {
        Dice dice(seed);
        const int ranks = 1 + static_cast<int>(dice.below(40));
        const NodeMap nodes = random_nodes(dice, ranks);
        const std::size_t most = 1 + dice.below(5);
        BOOST_CHECK_EQUAL(nodes.writer_for(0, 0, most), 0);
        for (std::size_t node = 0; node < nodes.nodes(); ++node) {
            std::set<int> writers;
            for (int rank = 0; rank < ranks; ++rank) {
                const int writer = *writers.insert(nodes.writer_for(rank, node, most)).first;
                BOOST_CHECK(nodes.node_of(writer) == node &&
                            nodes.writer_for(writer, node, most) == writer);
            }
            BOOST_CHECK_LE(writers.size(), most);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_chunk_has_one_slot_on_its_lowest_writers_node) {
    for (const unsigned seed : test::seeds(100)) {
        Dice dice(seed);
        const NodeMap nodes = random_nodes(dice, 8);
        std::vector<std::uint64_t> cells;
        std::vector<std::uint64_t> counts(8);
        std::map<std::uint64_t, std::size_t> homes;
        for (int rank = 0; rank < 8; ++rank) {
            for (std::uint64_t cell = dice.below(40); cell < 40; cell += 1 + dice.below(9)) {
                cells.push_back(cell);
                ++counts[static_cast<std::size_t>(rank)];
                homes.try_emplace(cell, nodes.node_of(rank));
            }
        }
        ChunkTable table;
        std::vector<ChunkSlot> slots(cells.size());
        table.assign(nodes, cells, counts, slots);
        std::set<std::pair<std::uint32_t, std::uint32_t>> distinct;
        for (std::size_t k = 0; k < cells.size(); ++k) {
            const auto entry =
                std::ranges::lower_bound(table.all, cells[k], {}, &ChunkTable::Entry::cell);
            BOOST_CHECK(entry->slot.node == slots[k].node && entry->slot.index == slots[k].index);
            BOOST_CHECK(slots[k].node == homes[cells[k]] &&
                        slots[k].index < table.counts[slots[k].node]);
            distinct.emplace(slots[k].node, slots[k].index);
        }
        BOOST_CHECK(distinct.size() == homes.size() && table.all.size() == homes.size());
    }
}

BOOST_AUTO_TEST_CASE(ranges_that_are_given_back_join_up) {
    FreeSpace free;
    free.give(100, 10);
    free.give(130, 20);
    BOOST_CHECK(!free.take(21));
    free.give(110, 20);
    free.give(200, 5);
    BOOST_CHECK(free.take(4) == 200U);
    BOOST_CHECK(free.take(45) == 100U);
    BOOST_CHECK(free.take(5) == 145U);
    BOOST_CHECK(!free.take(2));
}

BOOST_AUTO_TEST_SUITE_END()

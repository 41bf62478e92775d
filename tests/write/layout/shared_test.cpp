/// \file
/// Placed blocks that overlap, of which the lowest rank's counts.

#include "write/layout/overlap.hpp"
#include "write/routing/storages.hpp"

#include <cistern/views.hpp>

#include <random>

using namespace cistern;
using namespace test;

BOOST_FIXTURE_TEST_SUITE(shared_boxes, Run)

BOOST_AUTO_TEST_CASE(random_boxes_match_the_model) {
    for (unsigned seed = 0; seed < 25; ++seed) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        std::mt19937 random(seed);
        Shape shape = Shape::filled(1 + random() % 3, 0);
        std::ranges::generate(shape, [&] { return 1 + random() % (seed % 5 == 2 ? 60 : 7); });
        Ints expected(shape.elements());
        std::vector<std::pair<Box, int>> mine;
        for (int giver = 0; giver < 3 * ranks; ++giver) {
            Box box{shape, shape};
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                box.offset[axis] = random() % 2 * (random() % shape[axis]);
                box.shape[axis] = random() % (shape[axis] - box.offset[axis] + 1);
            }
            const int first = 1 + 1'000'000 * giver;
            for (const std::size_t place : positions(shape, box)) {
                expected[place] += expected[place] == 0 ? first + static_cast<int>(place) : 0;
            }
            if (giver / 3 == rank) {
                mine.emplace_back(box, first);
            }
        }
        // The second iteration finds the decomposition in the collector's cache.
        ParallelDataCollector out = open(Access::create, storage_for(seed));
        for (const std::uint64_t id : {0, 1}) {
            Writer step = out.begin(id);
            for (const auto& [box, first] : mine) {
                step.put("u", numbers_in(shape, box, first),
                         placed(shape, box.offset, box.shape).shared());
            }
            step.commit();
            BOOST_CHECK(out.read(id).read<int>("u") == expected);
        }
    }
}

BOOST_AUTO_TEST_CASE(faces_with_ghost_cells_are_stored_once_also_in_slices_and_means) {
    const Shape shape{2, 2 * ranks + 1};
    const Box own{{0, 2 * rank}, {2, 3}};
    const Shape buffer{4, 5};
    const Ints values = numbers_in(shape, own);
    Ints faces(buffer.elements(), -1);
    for (std::size_t index = 0; const std::size_t place : positions(buffer, {{1, 1}, own.shape})) {
        const bool is_lower_ranks = rank > 0 && index % 3 == 0;
        faces[place] = is_lower_ranks ? -2 : values[index];
        ++index;
    }
    const Block block = placed(shape, own.offset, own.shape).within(buffer, {1, 1}).shared();
    const Stored stored = write(0, [&](Writer& step) {
        step.write("Ex", faces, block, {.store_as = type_of<std::uint8_t>()});
        write_slice(step, "line", faces, block, {{0, 1}});
        write_coarsened(step, "same", faces, block, {1, 1});
    });
    const Ints all = numbers(shape.elements());
    BOOST_CHECK(stored->read<int>("Ex") == all);
    BOOST_CHECK(std::ranges::equal(stored->read<double>("same"), all));
    stored.has("line", numbers(shape[1], 1 + static_cast<int>(shape[1])));

    Ints back(own.shape.elements());
    stored->read_into("Ex", back, placed(shape, own.offset, own.shape).shared());
    BOOST_CHECK(back == values);
}

BOOST_AUTO_TEST_CASE(flattened_blocks_and_scalars_may_be_shared) {
    const Stored stored = write(0, [&](Writer& step) {
        const int first = 3 * rank + 1;
        const Ints padded{rank == 0 ? first : -1, first + 1, -1, first + 2, first + 3, -1};
        step.put("x", copy(padded),
                 placed({3 * ranks + 1}, {3 * rank}, {2, 2})
                     .within({2, 3}, {0, 0})
                     .flattened()
                     .shared());
        step.put("one", Ints{7}, scalar().shared());
    });
    stored.has("x", numbers(3 * ranks + 1));
    stored.has("one", {}, {7});
}

BOOST_AUTO_TEST_CASE(both_blocks_must_be_shared_and_in_one_round) {
    const Block left = placed({2 * ranks + 1}, {2 * rank}, {2});
    const Block right = placed({2 * ranks + 1}, {2 * ranks - 1}, {2});
    const auto check_refused = [&](const Block& first, const Block& second, bool flushes) {
        const auto work = [&](Writer& step) {
            step.put("x", Ints(2), first);
            if (flushes) {
                step.flush();
            }
            if (is_last) {
                step.put("x", Ints(2), second);
            }
        };
        check_fails_together<UsageError>([&] { write(0, work); }, {"\"x\"", "overlap", "shared()"});
    };
    check_refused(left.shared(), right, false);
    check_refused(left, right.shared(), false);
    check_refused(left.shared(), right.shared(), true);
}

BOOST_AUTO_TEST_CASE(tiles_that_share_faces_stay_whole_and_repeats_vanish) {
    layout::BoxList tiles(3);
    for (int tile = 0; tile < 27; ++tile) {
        tiles.push_back(tile, Shape{tile / 9 * 4, tile / 3 % 3 * 4, tile % 3 * 4}, Shape{5, 5, 5});
    }
    for (int repeat = 0; repeat < 20'000; ++repeat) {
        tiles.push_back(27 + repeat, Shape{0, 0, 0}, Shape{13, 13, 13});
    }
    const layout::Origins origins = cut_shared(tiles, std::vector(tiles.size(), true));
    BOOST_REQUIRE_EQUAL(tiles.size(), 27);
    BOOST_CHECK_EQUAL(tiles.box(26), (Box{{9, 9, 9}, {4, 4, 4}}));
    BOOST_CHECK_EQUAL(origins.of_piece.back(), 26);
}

BOOST_AUTO_TEST_SUITE_END()

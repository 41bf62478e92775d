/// \file
/// The planner, against a model that paints every element with the block that it comes from.

#include "base/layout/chunk_grid.hpp"
#include "support/support.hpp"
#include "write/layout/chunking.hpp"
#include "write/layout/overlap.hpp"
#include "write/layout/route.hpp"
#include "write/plan/merge.hpp"
#include "write/plan/queue.hpp"

#include <cistern/error.hpp>

#include <random>

using namespace cistern;
using namespace cistern::layout;
using namespace cistern::plan;

namespace {

using Random = std::mt19937_64;

std::uint64_t pick(Random& random, std::uint64_t least, std::uint64_t most) {
    return least + random() % (most - least + 1);
}

/// What the ranks give, and where each block must end up.
struct Case {
    Shape shape;
    std::vector<Requests> records;
    std::vector<std::pair<int, Box>> expected = {};

    void give(int rank, Placement placement, const Shape& frame, const Box& place) {
        Requests::Entry& entry = records[static_cast<std::size_t>(rank)].datasets["d"];
        entry.spec = std::make_shared<const DatasetSpec>(DatasetSpec{type_of<float>()});
        if (!entry.contribution) {
            entry.contribution = Contribution{placement, frame, 0, {}};
        }
        const Shape zero = Shape::filled(place.shape.size(), 0);
        entry.contribution->add(
            {placement == Placement::placed ? place.offset : zero, place.shape});
        if (place.shape.elements() > 0) {
            expected.emplace_back(rank, place);
        }
    }
    [[nodiscard]] int ranks() const { return static_cast<int>(records.size()); }
};

MergedRequests plan_of(const std::vector<Requests>& records) {
    std::vector<PackedRequests> packed;
    std::ranges::transform(records, std::back_inserter(packed),
                           [](const Requests& own) { return encode(own); });
    std::vector<RankGroup> groups;
    const auto group_of = [&](const PackedRequests& own) {
        const auto group = std::ranges::find(groups, own.descriptions, &RankGroup::descriptions);
        return static_cast<std::size_t>(group - groups.begin());
    };
    for (std::size_t rank = 0; rank < packed.size(); ++rank) {
        if (group_of(packed[rank]) == groups.size()) {
            groups.push_back({packed[rank].descriptions, static_cast<int>(rank)});
        }
    }
    RankBuffers missing;
    for (const PackedRequests& own : packed) {
        missing.push_back(pack_missing(merge_descriptions(groups, group_of(own)), own));
    }
    MergedRequests merged = merge_descriptions(groups, 0);
    arrange(merged, missing);
    return merged;
}

Shape random_shape(Random& random, std::uint64_t most) {
    Shape shape = Shape::filled(pick(random, 1, 3), 0);
    std::ranges::generate(shape, [&] { return pick(random, 1, most); });
    return shape;
}

Case random_joined(Random& random) {
    Case result{random_shape(random, 5), std::vector<Requests>(pick(random, 1, 6))};
    Box box{Shape::filled(result.shape.size(), 0), result.shape};
    for (int rank = 0; rank < result.ranks(); ++rank) {
        for (std::uint64_t left = pick(random, rank == 0 ? 1 : 0, 3); left > 0; --left) {
            box.shape[0] = pick(random, 0, 7);
            result.give(rank, Placement::joined, {}, box);
            box.offset[0] += box.shape[0];
        }
    }
    result.shape[0] = box.offset[0];
    return result;
}

/// Cuts an array along random lines into the boxes of a grid, in C order.
std::vector<Box> random_tiles(Random& random, const Shape& grid, Shape& shape) {
    std::vector<Box> tiles{{grid, grid}};
    shape = grid;
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
        std::vector<std::uint64_t> lines{0};
        while (lines.size() <= grid[axis]) {
            lines.push_back(lines.back() + pick(random, 0, 6));
        }
        shape[axis] = lines.back();
        std::vector<Box> finer;
        for (Box tile : tiles) {
            for (std::size_t row = 0; row < grid[axis]; ++row) {
                tile.offset[axis] = lines[row];
                tile.shape[axis] = lines[row + 1] - lines[row];
                finer.push_back(tile);
            }
        }
        tiles = std::move(finer);
    }
    return tiles;
}

Case random_tiled(Random& random) {
    const Shape grid = random_shape(random, 3);
    Case result{{}, std::vector<Requests>(grid.elements())};
    int rank = 0;
    for (const Box& tile : random_tiles(random, grid, result.shape)) {
        result.give(rank++, Placement::tiled, grid, tile);
    }
    return result;
}

Case random_placed(Random& random) {
    Case result{{}, std::vector<Requests>(pick(random, 1, 5))};
    std::vector<Box> tiles = random_tiles(random, random_shape(random, 4), result.shape);
    std::ranges::shuffle(tiles, random);
    tiles.resize(pick(random, (tiles.size() + 1) / 2, tiles.size()));
    for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
        result.give(static_cast<int>(tile * result.records.size() / tiles.size()),
                    Placement::placed, result.shape, tiles[tile]);
    }
    return result;
}

Case random_case(Random& random) {
    return std::array{random_joined, random_tiled, random_placed}[pick(random, 0, 2)](random);
}

/// The numbers of a box's elements.
std::vector<std::uint64_t> elements_of(const Box& box, const Shape& shape) {
    return ChunkGrid(shape, Shape::filled(shape.size(), 1)).touching(box);
}

Decomposition tiles_of(const Shape& grid, const std::vector<Shape>& shapes) {
    Arranger arranger(static_cast<int>(shapes.size()));
    int rank = 0;
    for (const Shape& shape : shapes) {
        Contribution contribution{Placement::tiled, grid, 0, {}};
        contribution.add({Shape::filled(shape.size(), 0), shape});
        arranger.add(rank++, contribution);
    }
    return arranger.finish();
}

/// Follows every rank's route: each element must be written once, from the right block.
void check_routes(const Case& given, const Decomposition& found, const Cells& cells) {
    constexpr std::size_t none = ~std::size_t{0};
    std::vector<std::size_t> model(given.shape.elements(), none);
    for (std::size_t block = 0; block < given.expected.size(); ++block) {
        for (const std::uint64_t element : elements_of(given.expected[block].second, given.shape)) {
            model[element] = block;
        }
    }
    std::vector<std::size_t> written(model.size(), none);
    std::multiset<std::tuple<std::uint64_t, std::size_t, int>> sent;
    std::multiset<std::tuple<std::uint64_t, std::size_t, int>> received;
    bool is_sound = true;
    for (int rank = 0; rank < given.ranks(); ++rank) {
        for (const Task& task : route(found, cells, rank).tasks) {
            is_sound = is_sound && (task.assembled || !cells.filtered);
            std::uint64_t count = 0;
            for (const Piece& piece : task.pieces) {
                if (task.assembled && task.owner != rank) {
                    sent.emplace(task.cell, piece.block, task.owner);
                    continue;
                }
                if (piece.rank != rank) {
                    received.emplace(task.cell, piece.block, rank);
                }
                for (const std::uint64_t element : elements_of(piece.box, given.shape)) {
                    is_sound = is_sound && std::exchange(written[element], piece.block) == none;
                    ++count;
                }
            }
            // An unfiltered cell's bounds are written whole, so they must have no gaps.
            if (task.assembled && task.owner == rank && !cells.filtered) {
                is_sound = is_sound && count == task.bounds.shape.elements();
            }
        }
    }
    BOOST_CHECK(is_sound);
    BOOST_CHECK(written == model);
    BOOST_CHECK(sent == received);
}

}  // namespace

BOOST_AUTO_TEST_CASE(blocks_land_where_the_model_puts_them) {
    for (unsigned seed = 0; seed < 600; ++seed) {
        BOOST_TEST_CONTEXT("seed " << seed) {
            Random random(seed);
            const Case given = random_case(random);
            const auto found = plan_of(given.records).decompositions.at(0).planned->get();
            BOOST_REQUIRE_EQUAL(found->shape, given.shape);
            std::vector<std::pair<int, Box>> blocks;
            blocks.reserve(found->blocks.size());
            for (std::size_t block = 0; block < found->blocks.size(); ++block) {
                blocks.emplace_back(found->blocks.ranks()[block], found->blocks.box(block));
            }
            BOOST_REQUIRE(blocks == given.expected);

            Cells cells{given.shape, std::size_t{1} << pick(random, 0, 14),
                        pick(random, 0, 1) == 1};
            std::ranges::generate(cells.shape, [&] { return pick(random, 1, 9); });
            check_routes(given, *found, cells);
        }
    }
}

BOOST_AUTO_TEST_CASE(overlap_is_found_exactly_when_the_model_finds_it) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        Random random(seed);
        const Shape shape = Shape::filled(pick(random, 1, 3), 40);
        std::set<std::uint64_t> painted;
        Coverage coverage;
        for (int round = 0; round < 40; ++round) {
            if (round % 8 == 7) {  // The dataset is cut, and grows back.
                Shape kept = shape;
                std::ranges::generate(kept, [&] { return pick(random, 20, 40); });
                coverage.clip(kept);
                std::set<std::uint64_t> inside;
                for (const std::uint64_t element : painted) {
                    bool is_kept = true;
                    for (std::uint64_t rest = element, axis = shape.size(); axis-- > 0;
                         rest /= 40) {
                        is_kept = is_kept && rest % 40 < kept[axis];
                    }
                    if (is_kept) {
                        inside.insert(element);
                    }
                }
                painted = std::move(inside);
            }
            const auto boxes = std::make_shared<BoxList>(shape.size());
            std::set<std::uint64_t> next = painted;
            bool overlaps = false;
            for (std::uint64_t left = pick(random, 1, 12); left > 0; --left) {
                Box box{shape, shape};
                std::ranges::generate(box.offset, [&] { return pick(random, 0, 37); });
                std::ranges::generate(box.shape, [&] { return pick(random, 1, 3); });
                boxes->push_back(0, box.offset, box.shape);
                for (const std::uint64_t element : elements_of(box, shape)) {
                    overlaps = !next.insert(element).second || overlaps;
                }
            }
            try {
                check_disjoint(*boxes);
                coverage.add(boxes);
                BOOST_CHECK_MESSAGE(!overlaps, "an overlap was missed, with seed " << seed);
                painted = std::move(next);
            } catch (const UsageError& error) {
                BOOST_CHECK_MESSAGE(overlaps, error.what() << ", with seed " << seed);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(chosen_chunks_are_valid_and_bounded) {
    for (unsigned seed = 0; seed < 2000; ++seed) {
        Random random(seed);
        const Shape grid = random_shape(random, 3);
        Shape shape;
        std::vector<Shape> tiles;
        const std::uint64_t scale = pick(random, 1, 300);
        for (Box& tile : random_tiles(random, grid, shape)) {
            std::ranges::for_each(tile.shape, [&](std::uint64_t& extent) { extent *= scale; });
            tiles.push_back(tile.shape);
        }
        const Decomposition blocks = tiles_of(grid, tiles);
        const ChunkNeeds needs{std::size_t{1} << pick(random, 0, 5), seed % 2 == 0, seed % 3 == 0,
                               seed % 5 == 0};
        const Shape chunk = choose_chunks(blocks, needs);
        BOOST_TEST_CONTEXT("seed " << seed << ": " << chunk << " for " << blocks.shape) {
            if (chunk.empty()) {
                BOOST_CHECK(!needs.resizable && (!needs.filtered || blocks.elements == 0));
                continue;
            }
            BOOST_CHECK(chunk.size() == shape.size() && chunk.elements() > 0);
            BOOST_CHECK(needs.resizable ||
                        fits({Shape::filled(chunk.size(), 0), chunk}, blocks.shape));
            const std::uint64_t most = needs.filtered            ? 1U << 20U
                                       : needs.for_parallel_hdf5 ? 1U << 30U
                                                                 : 4U << 20U;
            BOOST_CHECK_LE(chunk.elements() * needs.element_bytes, most);
        }
    }
}

BOOST_AUTO_TEST_CASE(even_tiles_need_no_exchange) {
    const Decomposition blocks = tiles_of({1, 2, 2}, std::vector<Shape>(4, {256, 128, 192}));
    for (const bool filtered : {false, true}) {
        const Shape chunk = choose_chunks(blocks, {4, filtered});
        for (const Task& task : route(blocks, {chunk, 4, filtered}, 3).tasks) {
            BOOST_CHECK(task.pieces.size() == 1 && task.owner == 3 && task.bounds.shape == chunk);
        }
    }
    BOOST_CHECK(choose_chunks(tiles_of({2, 1}, {{900, 500}, {100, 500}}), {4}).empty());
}

BOOST_AUTO_TEST_CASE(chunks_that_are_put_together_stay_small) {
    const Decomposition blocks = tiles_of({1, 1, 2}, {{256, 256, 153}, {256, 256, 231}});
    BOOST_CHECK_EQUAL(choose_chunks(blocks, {4}), Shape({4, 256, 192}));
}

BOOST_AUTO_TEST_CASE(many_equal_blocks_are_chunks_if_they_are_large_enough) {
    const auto dealt_out = [](std::uint64_t side, std::uint64_t ranks) {
        const Shape block = Shape::filled(3, side);
        const ChunkGrid grid({64, 64, 256}, block);
        Decomposition all{Placement::placed, {64, 64, 256}, BoxList(3), 64 * 64 * 256};
        for (std::uint64_t rank = 0; rank < ranks; ++rank) {
            for (std::uint64_t index = rank; index < grid.count(); index += ranks) {
                all.blocks.push_back(static_cast<int>(rank), grid.box(index).offset, block);
            }
        }
        return all;
    };
    const Shape block{16, 16, 16};
    BOOST_CHECK_EQUAL(choose_chunks(dealt_out(16, 3), {4}), block);
    for (const Task& task : route(dealt_out(16, 3), {block, 4}, 1).tasks) {
        BOOST_CHECK(!task.assembled);
    }
    // Each rank has too little; the blocks are too small; a codec needs more.
    BOOST_CHECK_GT(choose_chunks(dealt_out(16, 100), {4}).elements(), block.elements());
    BOOST_CHECK_GT(choose_chunks(dealt_out(8, 3), {4}).elements(), block.elements());
    BOOST_CHECK_GT(choose_chunks(dealt_out(16, 3), {4, true}).elements(), block.elements());
}

BOOST_AUTO_TEST_CASE(one_overlap_among_many_boxes_is_found) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        Random random(seed);
        Shape shape;
        std::vector<Box> tiles = random_tiles(random, random_shape(random, 9), shape);
        std::erase_if(tiles, [](const Box& tile) { return tile.shape.elements() == 0; });
        const bool overlaps = seed % 2 == 0 && !tiles.empty();
        if (overlaps) {
            const Shape corner = tiles[pick(random, 0, tiles.size() - 1)].offset;
            tiles.push_back({corner, Shape::filled(shape.size(), 1)});
        }
        std::ranges::shuffle(tiles, random);
        BoxList boxes(shape.size());
        for (const Box& tile : tiles) {
            boxes.push_back(0, tile.offset, tile.shape);
        }
        BOOST_CHECK_MESSAGE(BoxIndex(boxes).has_overlap() == overlaps, "seed " << seed);
    }
}

BOOST_AUTO_TEST_CASE(each_dataset_keeps_its_own_spec_among_many) {
    const auto options_of = [](int dataset) {
        return DatasetOptions{.chunks = Chunks{1 + dataset % 19}};
    };
    const auto type_of_dataset = [](int dataset) { return Type::integer(4, dataset / 2 % 2 == 0); };
    const std::int32_t value = 0;
    const auto descriptions = [&](int step) {
        Queue queue;
        for (int turn = 0; turn < 200; ++turn) {
            const int dataset = turn * step % 200;
            const Buffer data{type_of_dataset(dataset), reinterpret_cast<const std::byte*>(&value),
                              1};
            queue.put(std::to_string(dataset), borrow(data), joined(), options_of(dataset));
        }
        queue.resize("7", {3});  // That must not reach those which have had the same spec.
        return encode(queue.requests()).descriptions;
    };
    const std::string packed = descriptions(1);
    BOOST_CHECK(descriptions(57) == packed);  // The order of the calls does not count.
    const Descriptions found = decode_descriptions(packed);
    BOOST_CHECK_EQUAL(found.datasets.size(), 200U);
    for (const Descriptions::Entry& entry : found.datasets) {
        const int dataset = std::stoi(std::string(entry.name));
        DatasetSpec expected{type_of_dataset(dataset), options_of(dataset)};
        expected.resized = dataset == 7 ? std::optional(Shape{3}) : std::nullopt;
        BOOST_CHECK_MESSAGE(*entry.spec == expected, "dataset " << dataset);
    }
}

BOOST_AUTO_TEST_CASE(datasets_that_are_spread_alike_share_one_record) {
    Case given{{}, std::vector<Requests>(1)};
    given.give(0, Placement::joined, {}, {{0}, {5}});
    Requests& requests = given.records[0];
    requests.datasets["e"] = requests.datasets["d"];
    BOOST_CHECK_EQUAL(encode(requests).contributions.size(), 1U);
    const MergedRequests plan = plan_of(given.records);
    BOOST_CHECK(plan.datasets.at("d").decomposition == plan.datasets.at("e").decomposition);
}

BOOST_AUTO_TEST_CASE(disagreements_name_rank_dataset_expected_and_received) {
    const auto two = [](Placement placement, const Shape& frame, const Shape& other_frame,
                        const Box& box, const Box& other_box) {
        Case given{{}, std::vector<Requests>(2)};
        given.give(0, placement, frame, box);
        given.give(1, placement, other_frame, other_box);
        return [given] { (void)plan_of(given.records); };
    };
    const Box square{{0, 0}, {2, 2}};
    const Box wide{{1, 1}, {2, 3}};
    test::check_throws<MismatchError>(two(Placement::joined, {}, {}, square, wide),
                                      {"rank 1", "\"d\"", "[2, 2]", "[2, 3]"});
    test::check_throws<MismatchError>(two(Placement::tiled, {2, 1}, {2, 1}, square, wide),
                                      {"rank 1", "\"d\"", "[2, 2]", "[2, 3]"});
    test::check_throws<UsageError>(two(Placement::tiled, {3, 1}, {3, 1}, square, square),
                                   {"2 ranks", "[3, 1]"});
    test::check_throws<MismatchError>(two(Placement::placed, {4, 4}, {4, 5}, square, wide),
                                      {"rank 1", "[4, 4]", "[4, 5]"});
    test::check_throws<UsageError>(two(Placement::placed, {4, 4}, {4, 4}, square, wide),
                                   {"rank 1", "overlaps", "[2, 3] at [1, 1]", "rank 0"});
    const Box huge{{0}, {std::uint64_t{1} << 62U}};
    test::check_throws<UsageError>(two(Placement::joined, {}, {}, huge, huge), {"2^62"});
}

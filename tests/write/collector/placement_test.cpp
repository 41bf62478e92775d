/// \file
/// Where blocks end up, however they lie in memory and in whatever order they are given.

#include "write/collector/harness.hpp"

using namespace cistern;
using namespace test;

namespace {

/// A buffer of -1 that has `values` at `box`.
Ints among_ghosts(const Ints& values, const Shape& buffer, const Box& box,
                  const Shape& stride = {}) {
    Ints cells(buffer.elements(), -1);
    for (std::size_t i = 0; const std::size_t position : positions(buffer, box, stride)) {
        cells[position] = values[i++];
    }
    return cells;
}

struct Particle {
    double x;
    std::int32_t id;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(placement, Run)

BOOST_AUTO_TEST_CASE(empty_ranks_take_part) {
    const Spread spread{0, 5, 0, 3};
    const Stored stored = write(0, [&](Writer& step) {
        step.write("x", spread.rows());
        step.write("rows", spread.rows(3), joined({spread.mine, 3}));
        step.write("shapeless", spread.rows(3),
                   spread.mine > 0 ? joined({spread.mine, 3}) : joined());
        step.write("placed", spread.rows(), placed({spread.total}, {spread.before}, {spread.mine}));
    });
    stored.has("x", numbers(spread.total));
    stored.has("rows", {spread.total, 3}, numbers(3UL * spread.total));
    stored.has("shapeless", ranks > 1 ? Shape{spread.total, 3} : Shape{0},
               numbers(3UL * spread.total));
    stored.has("placed", numbers(spread.total));
    BOOST_CHECK(stored->read<int>("x", {{spread.before}, {spread.mine}}) == spread.rows());
}

BOOST_AUTO_TEST_CASE(data_that_is_empty_everywhere_keeps_its_type) {
    const Stored empty = write(0, [&](Writer& step) {
        step.write("ions/x", std::span<const float>());
        step.write("tiles", Ints(), tiled({ranks, 1}, {0, 4}));
        step.write("packed", Ints(), joined(), {.compression = gzip_or_none()});
        step.set_attribute("ions/x", "unit", "m");
    });
    write(1, [](Writer& step) { step.write("ions/x", std::vector<float>(2)); });
    write(2, [](Writer&) {}).has_only({});

    BOOST_CHECK(open(Access::read_only).iterations() == (Ids{0, 1, 2}));
    empty.has("ions/x", to_value(std::vector<float>()));
    empty.has("tiles", {0, 4}, {});
    empty.has("packed", {});
    BOOST_CHECK_EQUAL(empty->attribute<std::string>("ions/x", "unit"), "m");
}

BOOST_AUTO_TEST_CASE(ranks_give_unequal_numbers_of_blocks) {
    const Spread blocks{3, 1, 0, 2};
    const Shape whole{2 * blocks.total, 4};
    const Stored stored = write(0, [&](Writer& step) {
        for (int k = blocks.before; k < blocks.before + blocks.mine; ++k) {
            step.put("put", numbers(8, 8 * k + 1), placed(whole, {2 * k, 0}, {2, 4}));
            step.write("written", numbers(8, 8 * k + 1), placed(whole, {2 * k, 0}, {2, 4}),
                       {.chunks = Chunks({3, 3})});
        }
    });
    stored.has("put", whole, numbers(whole.elements()));
    stored.has("written", whole, numbers(whole.elements()));
}

BOOST_AUTO_TEST_CASE(joined_blocks_follow_rank_order_then_call_order) {
    const Spread blocks{3, 1, 0, 2};
    write(0, [&](Writer& step) {
        for (int k = blocks.before; k < blocks.before + blocks.mine; ++k) {
            step.put("x", numbers(8, 8 * k + 1), joined({2, 4}));
            step.put("x", Ints());
        }
    }).has("x", {2 * blocks.total, 4}, numbers(8UL * blocks.total));
}

BOOST_AUTO_TEST_CASE(datasets_match_by_name_not_by_order) {
    const Stored stored = write(0, [&](Writer& step) {
        for (const int k : {rank % 2, 1 - rank % 2}) {
            step.put(k == 0 ? "a" : "/g//b", Ints{100 * k + rank});
        }
        step.put("only/" + std::to_string(rank), Ints{rank, rank});
    });
    stored.has("a", numbers(ranks, 0));
    stored.has("g/b", numbers(ranks, 100));
    for (int other = 0; other < ranks; ++other) {
        stored.has("only/" + std::to_string(other), {other, other});
    }
}

BOOST_AUTO_TEST_CASE(uneven_tiles_form_arrays_of_any_rank) {
    const std::vector<Shape> shapes{
        {11}, {1, 2}, {9, 14}, {300, 211}, {20, 33, 47}, {2, 3, 4, 5, 6}, Shape::filled(32, 1)};
    const Stored stored = write(0, [&](Writer& step) {
        for (const Shape& whole : shapes) {
            const Tile tile(whole);
            step.write(to_string(whole), numbers_in(whole, tile.box),
                       tiled(tile.grid, tile.box.shape));
        }
    });
    for (const Shape& whole : shapes) {
        stored.has(to_string(whole), whole, numbers(whole.elements()));
    }
}

BOOST_AUTO_TEST_CASE(ghost_cells_stay_out_of_the_file) {
    for (const Shape& inner : {Shape{4, 3}, Shape{150, 130}}) {
        const Shape whole{inner[0], inner[1] * ranks};
        const Shape buffer{inner[0] + 2, inner[1] + 2};
        const Box mine{{0, inner[1] * rank}, inner};
        const Ints cells = among_ghosts(numbers_in(whole, mine), buffer, {{1, 1}, inner});
        const Stored stored = write(0, [&](Writer& step) {
            step.write("E", cells, tiled({1, ranks}, inner).within(buffer, {1, 1}));
        });
        stored.has("E", whole, numbers(whole.elements()));

        Ints back(cells.size(), -1);
        stored->read_into("E", back, placed(whole, mine.offset, inner).within(buffer, {1, 1}));
        BOOST_CHECK(back == cells);
    }
}

BOOST_AUTO_TEST_CASE(strides_pick_interleaved_data) {
    const Ints cells = among_ghosts(numbers(12, 12 * rank + 1), {7, 12}, {{1, 2}, {3, 4}}, {2, 3});
    const Block block = joined({3, 4}).within({7, 12}, {1, 2}, {2, 3});
    const Stored stored = write(0, [&](Writer& step) {
        step.write("rows", cells, block);
        step.put("flat", copy(cells), block.flattened());
    });
    stored.has("rows", {3 * ranks, 4}, numbers(12UL * ranks));
    stored.has("flat", numbers(12UL * ranks));
}

BOOST_AUTO_TEST_CASE(unequal_patches_join_when_flattened) {
    const Stored stored = write(0, [&](Writer& step) {
        const int first = 14 * rank + 1;
        step.put("patches", numbers(6, first), joined({2, 3}).flattened());
        step.put("patches", among_ghosts(numbers(8, first + 6), {4, 4, 4}, {{1, 1, 1}, {2, 2, 2}}),
                 joined({2, 2, 2}).flattened().within({4, 4, 4}, {1, 1, 1}));
        step.put("placed", numbers(14, first),
                 placed({14 * ranks}, {14 * rank}, {2, 7}).flattened());
        step.put("tiled", numbers(14, first), tiled({ranks}, {7, 2}).flattened());
    });
    for (const char* name : {"patches", "placed", "tiled"}) {
        stored.has(name, numbers(14UL * ranks));
    }
}

BOOST_AUTO_TEST_CASE(a_field_restarts_on_any_decomposition) {
    const Shape whole{5 * ranks, 6};
    write(7, [&](Writer& step) { step.write("E", numbers(30, 30 * rank + 1), joined({5, 6})); });
    for (int readers = 1; readers <= ranks; ++readers) {
        const Group group(rank < readers ? 0 : 1);
        ParallelDataCollector in(group, series, Access::read_only);
        const Reader last = in.read(in.latest().value());
        const Box rows = last.share("E");
        BOOST_CHECK(last.read<int>("E", rows) == numbers_in(whole, rows));
        std::uint64_t shared = rows.shape[0];
        MPI_Allreduce(MPI_IN_PLACE, &shared, 1, MPI_UINT64_T, MPI_SUM, group);
        BOOST_CHECK_EQUAL(shared, whole[0]);

        const Box columns{{0, 3 * (rank % 2)}, {whole[0], 3}};
        BOOST_CHECK(last.read<int>("E", columns) == numbers_in(whole, columns));
    }
}

BOOST_AUTO_TEST_CASE(particles_restart_with_their_columns_paired) {
    const Spread spread{7, 0, 2, 4};
    std::vector<Particle> particles;
    for (const int id : spread.rows()) {
        particles.push_back({id / 2.0, id});
    }
    write(0, [&](Writer& step) {
        step.write("x", member(particles, &Particle::x));
        step.put("id", borrow(member(particles, &Particle::id)));
    }).has("id", numbers(spread.total));

    const Group permuted(rank < std::max(ranks - 1, 1) ? 0 : 1, -rank);
    const Reader in = ParallelDataCollector(permuted, series, Access::read_only).read(0);
    const Box share = in.share("id");
    const Block block = placed({spread.total}, share.offset, share.shape);
    particles.assign(share.shape[0], {});
    in.read_into("x", member(particles, &Particle::x), block);
    in.read_into("id", member(particles, &Particle::id), block);
    Ints arrivals(spread.total);
    for (const Particle& particle : particles) {
        BOOST_CHECK_EQUAL(particle.x, particle.id / 2.0);
        ++arrivals.at(particle.id - 1);
    }
    MPI_Allreduce(MPI_IN_PLACE, arrivals.data(), spread.total, MPI_INT, MPI_SUM, permuted);
    BOOST_CHECK(arrivals == Ints(spread.total, 1));
}

BOOST_AUTO_TEST_CASE(each_way_of_giving_data_frees_it_when_it_says) {
    const Stored stored = write(0, [&](Writer& step) {
        Ints data{rank};
        step.write("written", data);
        step.put("copied", copy(data));
        data[0] = -1;
        step.put("moved", Ints{rank});
        step.put("array", std::array{rank});
        data[0] = rank;
        step.put("borrowed", borrow(data));
        step.flush();
        data[0] = -1;
    });
    for (const char* name : {"written", "copied", "moved", "array", "borrowed"}) {
        stored.has(name, numbers(ranks, 0));
    }
}

BOOST_AUTO_TEST_CASE(a_rank_may_commit_while_others_still_flush) {
    const Stored stored = write(0, [&](Writer& step) {
        for (int round = 0; round < rank; ++round) {
            step.write("log", Ints{round}, joined(), {.resizable = true});
        }
        step.put("placed", Ints{rank}, placed({ranks}, {rank}, {1}));
    });
    stored.has("placed", numbers(ranks, 0));
    Ints log;
    for (int round = 0; round + 1 < ranks; ++round) {
        log.insert(log.end(), ranks - 1 - round, round);
    }
    if (ranks > 1) {
        stored.has("log", log);
    }
}

BOOST_AUTO_TEST_CASE(what_nobody_writes_reads_as_zero) {
    const Shape whole{400, 400};
    const Box mine{{100 * rank, 50 * rank}, {20, 30}};
    const Stored stored = write(0, [&](Writer& step) {
        step.declare<std::int32_t>("never", {5, 3});
        step.declare<std::int32_t>("later", whole);
        step.write("sparse", numbers_in(whole, mine), placed(whole, mine.offset, mine.shape));
        step.write("later", numbers_in(whole, mine), placed(whole, mine.offset, mine.shape));
    });
    Ints expected(whole.elements());
    for (int other = 0; other < ranks; ++other) {
        for (const std::size_t at : positions(whole, {{100 * other, 50 * other}, {20, 30}})) {
            expected[at] = static_cast<int>(at) + 1;
        }
    }
    stored.has("never", {5, 3}, Ints(15));
    stored.has("sparse", whole, expected);
    stored.has("later", whole, expected);
}

BOOST_AUTO_TEST_CASE(on_direct_holes_take_no_space) {
    const Shape whole{1 << 20, 1 << 20};
    const Shape corner{1000 * rank, (1 << 20) - 64};
    const Stored stored = write(0,
                                [&](Writer& step) {
                                    step.write("x", numbers(4096), placed(whole, corner, {64, 64}));
                                },
                                Access::create, {.engine = Engine::direct});
    BOOST_CHECK(stored->read<int>("x", {corner, {64, 64}}) == numbers(4096));
    BOOST_CHECK(stored->read<int>("x", {{5000, 0}, {2, 2}}) == Ints(4));
    BOOST_CHECK_LT(std::filesystem::file_size(directory / "sim_0.h5"), 1U << 22U);
    BOOST_CHECK(!stored->blocks("x").empty());
}

BOOST_AUTO_TEST_CASE(tally_makes_local_indices_global) {
    const Spread spread{4, 0, 9, 2};
    write(0, [&](Writer& step) {
        const Tally tally = step.tally("count", spread.mine);
        BOOST_CHECK_EQUAL(tally.before, spread.before);
        BOOST_CHECK_EQUAL(tally.total, spread.total);
        BOOST_CHECK_EQUAL(tally.largest, ranks < 3 ? 4 : 9);
        if (is_last) {
            BOOST_CHECK_EQUAL(step.tally("alone", 5).total, 5);
        }
    }).has_only({});
}

BOOST_AUTO_TEST_CASE(pairs_of_ranks_write_by_themselves) {
    const int pair = (ranks - 1 - rank) / 2;
    const Group group(pair, -rank);
    if (pair < ranks / 2) {
        ParallelDataCollector out(group, directory / std::to_string(pair), Access::create);
        Writer step = out.begin(0);
        step.write("x", Ints{rank});
        step.commit();
    }
    barrier();
    BOOST_CHECK_EQUAL(files().size(), ranks / 2);
    for (int k = 0; k < ranks / 2; ++k) {
        Stored(directory / std::to_string(k), 0).has("x", {ranks - 1 - 2 * k, ranks - 2 - 2 * k});
    }
}

BOOST_AUTO_TEST_SUITE_END()

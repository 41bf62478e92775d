/// \file
/// Slices, coarsened fields and components, judged by NumPy.

#include "write/collector/harness.hpp"

#include <cistern/views.hpp>

using namespace cistern;
using namespace test;

namespace {

/// The numbers from 1 on, in uneven tiles with ghost cells.
struct GhostedField : Run {
    GhostedField() {
        std::ranges::for_each(padded, [](auto& extent) { extent += 2; });
        cells.assign(padded.elements(), -1);
        const Ints values = numbers_in(whole, tile.box);
        auto value = values.begin();
        for (const std::size_t position : positions(padded, {{1, 1, 1}, tile.box.shape})) {
            cells[position] = static_cast<float>(*value++);
        }
    }

    [[nodiscard]] Block block() const {
        return tiled(tile.grid, tile.box.shape).within(padded, {1, 1, 1});
    }

    Shape whole{11, 13, 7};
    Tile tile{whole};
    Shape padded = tile.box.shape;
    std::vector<float> cells;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(reduced_views, GhostedField)

BOOST_AUTO_TEST_CASE(planes_and_lines_lose_the_axes_that_are_cut) {
    write(0, [&](Writer& step) {
        write_slice(step, "top", cells, block(), {{0, 10}});
        write_slice(step, "side", cells, block(), {{2, 3}}, {.store_as = type_of<std::int16_t>()});
        write_slice(step, "line", cells, block(), {{2, 0}, {0, 4}});
        write_slice(step, "column", numbers(is_last ? 6 : 0), joined({is_last ? 3 : 0, 2}),
                    {{1, 1}});
    }).h5py(python_call("check_slices"));
}

BOOST_AUTO_TEST_CASE(coarse_cells_are_means_also_across_tiles_and_at_the_edges) {
    write(0, [&](Writer& step) {
        for (const Shape& by : {Shape{1, 1, 1}, {2, 2, 2}, {3, 5, 4}, {100, 1, 6}, {11, 13, 7}}) {
            write_coarsened(step, "by/" + to_string(by), cells, block(), by);
        }
        write_coarsened(step, "ints", Spread{20000, 0, 1, 9}.rows(), joined(), {7});
        write_coarsened(step, "huge", std::vector(3, 1.5e308), joined(), {2});
        write_coarsened(step, "empty", Ints{}, joined(), {2});
    }).h5py(python_call("check_means", {{"count", Spread{20000, 0, 1, 9}.total}}));
}

BOOST_AUTO_TEST_CASE(components_become_datasets_of_their_own) {
    std::vector<float> leading;
    std::vector<float> trailing;
    for (const float sign : {1.0F, -1.0F}) {
        std::ranges::transform(cells, std::back_inserter(leading),
                               [&](float cell) { return sign * cell; });
    }
    std::ranges::for_each(cells, [&](float cell) {
        trailing.insert(trailing.end(), {cell, -cell});
    });
    write(0, [&](Writer& step) {
        write_components(step, {"a/x", "a/y"}, leading, Components::leading, block());
        put_components(step, {"b/x", "b/y"}, cistern::copy(trailing), Components::trailing,
                       block());
    }).h5py(python_call("check_components"));
}

BOOST_AUTO_TEST_CASE(mistakes_fail_on_all_ranks) {
    const auto check = [&](std::string_view cause, const Work& work) {
        check_fails_together<UsageError>([&] { write(0, work); }, {cause});
    };
    check("index 13 on axis 1", [&](Writer& step) {
        write_slice(step, "x", cells, block(), {{1, 13}});
    });
    check("several", [&](Writer& step) {
        write_slice(step, "x", cells, block(), {{1, 1}, {1, 2}});
    });
    check("factor", [&](Writer& step) { write_coarsened(step, "x", cells, block(), {2, 0, 2}); });
    check("factor", [&](Writer& step) { write_coarsened(step, "x", cells, block(), {2}); });
    check("factors", [&](Writer& step) { write_coarsened(step, "x", cells, block(), {2, -1, 2}); });
    check("numbers", [&](Writer& step) { write_coarsened(step, "x", Names{"a"}, joined(), {2}); });
    check("cover", [&](Writer& step) {
        write_coarsened(step, "x", Ints{1}, placed({9}, {rank}, {1}), {2});
    });
    check("elements", [&](Writer& step) {
        write_coarsened(step, "x", numbers(is_last ? 1 : 2), joined({2}), {2});
    });
    check("equally many", [&](Writer& step) {
        write_components(step, {"x", "y"}, numbers(is_last ? 3 : 2), Components::leading);
    });
    check("twice", [&](Writer& step) {
        write_components(step, {"x", "x"}, numbers(2), Components::leading);
    });
}

BOOST_AUTO_TEST_CASE(a_rank_that_stays_away_is_an_error_and_not_a_hang, *needs_peers()) {
    const auto work = [&](Writer& step) {
        if (!is_last) {
            write_coarsened(step, "x", cells, block(), {2, 2, 2});
        }
    };
    check_fails_together<UsageError>([&] { write(0, work); }, {"on all"});
    const auto differ = [&](Writer& step) {
        write_slice(step, "x", cells, block(), {{0, is_last ? 1U : 2U}});
    };
    check_fails_together<MismatchError>([&] { write(0, differ); }, {"{0, 1}"});
}

BOOST_AUTO_TEST_SUITE_END()

/// \file
/// Views, copies, chunk grids and blocks, against models that visit every element.

#include "base/layout/view.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/layout/local_block.hpp"
#include "support/support.hpp"

#include <cistern/error.hpp>

#include <numeric>
#include <random>
#include <set>
#include <utility>

using namespace cistern;
using namespace cistern::layout;

namespace {

using Numbers = std::vector<std::uint64_t>;

/// The positions, in C order within `array`, of every `stride`-th element from the box's offset.
Numbers positions(const Shape& array, const Box& box, const Shape& stride = {}) {
    Numbers all;
    for (std::uint64_t element = 0; element < box.shape.elements(); ++element) {
        std::uint64_t rest = element;
        std::uint64_t position = 0;
        std::uint64_t step = 1;
        for (std::size_t axis = array.size(); axis-- > 0;) {
            const std::uint64_t index =
                rest % box.shape[axis] * (stride.empty() ? 1 : stride[axis]);
            position += (box.offset[axis] + index) * step;
            rest /= box.shape[axis];
            step *= array[axis];
        }
        all.push_back(position);
    }
    return all;
}

class Dice {
public:
    std::uint64_t roll(std::uint64_t low, std::uint64_t high) {
        return low + engine_() % (high - low + 1);
    }

    Shape shape(std::size_t axes, std::uint64_t low, std::uint64_t high) {
        Shape result = Shape::filled(axes, 0);
        std::generate(result.begin(), result.end(), [&] { return roll(low, high); });
        return result;
    }

    Box box_in(const Shape& array) {
        Box box{array, array};
        for (std::size_t axis = 0; axis < array.size(); ++axis) {
            box.offset[axis] = roll(0, array[axis] - 1);
            box.shape[axis] = roll(roll(0, 9) == 0 ? 0 : 1, array[axis] - box.offset[axis]);
        }
        return box;
    }

private:
    std::mt19937_64 engine_{1};
};

/// A block somewhere in a larger buffer. Half of its axes are packed, so that they merge.
struct Embedded {
    Embedded(Dice& dice, const Shape& shape, std::size_t element_bytes)
        : step_bytes(element_bytes + (dice.roll(0, 3) == 0 ? 4 : 0)) {
        Shape buffer = shape;
        Shape start = Shape::filled(shape.size(), 0);
        Shape stride = Shape::filled(shape.size(), 1);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            if (dice.roll(0, 1) == 0) {
                start[axis] = dice.roll(0, 1);
                stride[axis] = dice.roll(1, 2);
                buffer[axis] = start[axis] + (shape[axis] - 1) * stride[axis] + dice.roll(1, 2);
            }
        }
        view = resolve(joined(shape).within(buffer, start, stride),
                       {buffer.elements(), element_bytes, step_bytes})
                   .memory;
        elements = positions(buffer, {start, shape}, stride);
        bytes.resize(buffer.elements() * step_bytes);
    }

    std::size_t step_bytes;
    View view;
    Numbers elements;
    std::vector<std::byte> bytes;
};

/// An array whose axes lie in memory in any order and direction, some with gaps.
struct Permuted {
    Permuted(Dice& dice, const Shape& shape, std::size_t element_bytes)
        : view{element_bytes, 0, shape, shape} {
        Numbers axes(shape.size());
        std::iota(axes.begin(), axes.end(), 0);
        std::uint64_t step = element_bytes;
        for (; !axes.empty(); axes.pop_back()) {
            std::swap(axes[dice.roll(0, axes.size() - 1)], axes.back());
            step += dice.roll(0, 3) == 0 ? element_bytes : 0;
            const bool is_reversed = dice.roll(0, 3) == 0;
            view.start_bytes += is_reversed ? (shape[axes.back()] - 1) * step : 0;
            view.stride_bytes[axes.back()] = is_reversed ? 0 - step : step;
            step *= shape[axes.back()];
        }
        bytes.resize(step);
        places = {view.start_bytes};
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            for (const std::uint64_t outer : std::exchange(places, {})) {
                for (std::uint64_t index = 0; index < shape[axis]; ++index) {
                    places.push_back(outer + index * view.stride_bytes[axis]);
                }
            }
        }
    }

    View view;
    Numbers places;  ///< Of the elements, in C order.
    std::vector<std::byte> bytes;
};

void check_refused(const Block& block, std::size_t count,
                   std::initializer_list<std::string_view> words) {
    test::check_throws<UsageError>(
        [&] {
            static_cast<void>(resolve(block, {count, 4, 0}));
        },
        words);
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(a_copy_moves_its_elements_and_nothing_else, Dice) {
    for (int round = 0; round < 600; ++round) {
        const Shape block = shape(roll(1, 4), 1, 3);
        const std::size_t size = std::array<std::size_t, 7>{1, 2, 3, 4, 8, 16, 24}[roll(0, 6)];
        Embedded from(*this, block, size);
        Embedded to(*this, block, size);
        std::ranges::generate(from.bytes, [&] { return static_cast<std::byte>(roll(1, 255)); });

        std::vector<std::byte> expected = to.bytes;
        for (std::size_t index = 0; index < from.elements.size(); ++index) {
            std::copy_n(&from.bytes[from.elements[index] * from.step_bytes], size,
                        &expected[to.elements[index] * to.step_bytes]);
        }
        copy(from.bytes.data(), from.view, to.bytes.data(), to.view);
        BOOST_CHECK_MESSAGE(to.bytes == expected, "round " << round);

        const std::uint64_t run = from.view.run_bytes() / size;
        for (std::size_t index = 0; index < from.elements.size(); ++index) {
            BOOST_CHECK_EQUAL(
                (from.elements[index] - from.elements[index / run * run]) * from.step_bytes,
                index % run * size);
        }
    }
}

BOOST_FIXTURE_TEST_CASE(a_copy_follows_axes_in_any_order_and_direction, Dice) {
    for (int round = 0; round < 500; ++round) {
        Shape block = shape(roll(1, 4), 1, 3);
        block[roll(0, block.size() - 1)] = roll(1, 70);  // More than one tile, and a rest.
        block[roll(0, block.size() - 1)] = roll(1, 140);
        const std::size_t size =
            std::array<std::size_t, 9>{1, 2, 3, 4, 8, 16, 17, 24, 72}[roll(0, 8)];
        Permuted from(*this, block, size);
        Permuted to(*this, block, size);
        for (std::size_t index = 0; index < from.bytes.size(); ++index) {
            from.bytes[index] = static_cast<std::byte>(1 + index % 251);
        }

        std::vector<std::byte> expected = to.bytes;
        for (std::size_t index = 0; index < from.places.size(); ++index) {
            std::copy_n(&from.bytes[from.places[index]], size, &expected[to.places[index]]);
        }
        copy(from.bytes.data(), from.view, to.bytes.data(), to.view);
        BOOST_CHECK_MESSAGE(to.bytes == expected, "round " << round);
    }
}

BOOST_AUTO_TEST_CASE(a_view_knows_where_its_elements_lie_closest) {
    const View fortran{4, 0, {5, 6, 7}, {4, 20, 120}};
    BOOST_CHECK(fortran.is_transposed());
    BOOST_CHECK_EQUAL(fortran.closest_axis(), 0U);
    BOOST_CHECK_EQUAL(fortran.depth_of_two_lines(), 32U);
    BOOST_CHECK_EQUAL(fortran.part({{0, 0, 0}, {1, 6, 7}}).closest_axis(), 1U);
    BOOST_CHECK(!fortran.part({{0, 0, 0}, {5, 1, 1}}).is_transposed());
    BOOST_CHECK(!View::dense({5, 6, 1}, 4).is_transposed());
    BOOST_CHECK(!View::dense({}, 4).is_transposed());
    BOOST_CHECK(!(View{4, 0, {5, 6}, {0, 4}}.is_transposed()));  // One row, repeated.
}

BOOST_AUTO_TEST_CASE(runs_are_as_long_as_they_can_be) {
    const View whole = View::dense({4, 5, 6}, 8);
    BOOST_CHECK(whole.is_dense());
    BOOST_CHECK(whole.part({{2, 1, 0}, {1, 3, 6}}).is_dense());
    BOOST_CHECK_EQUAL(whole.part({{0, 1, 0}, {2, 3, 6}}).run_bytes(), 3U * 6 * 8);
    BOOST_CHECK_EQUAL(whole.part({{0, 0, 2}, {4, 5, 1}}).run_bytes(), 8U);
    BOOST_CHECK_EQUAL(whole.part({{11, 10, 12}, {1, 1, 1}}, {10, 10, 10}).start_bytes, 32U * 8);
    BOOST_CHECK(View::dense({}, 8).is_dense() && View::dense({3, 0}, 8).is_dense());
    copy(nullptr, View::dense({3, 0}, 8), nullptr, View::dense({3, 0}, 8));
}

BOOST_FIXTURE_TEST_CASE(a_range_becomes_few_boxes_in_order, Dice) {
    for (int round = 0; round < 500; ++round) {
        const Shape array = shape(roll(0, 4), 1, 4);
        const std::uint64_t first = roll(0, array.elements() - 1);
        Numbers expected(roll(0, array.elements() - first));
        std::iota(expected.begin(), expected.end(), first);

        const std::vector<Box> boxes = boxes_of_range(array, first, expected.size());
        Numbers found;
        for (const Box& box : boxes) {
            BOOST_CHECK(fits(box, array));
            std::ranges::copy(positions(array, box), std::back_inserter(found));
        }
        BOOST_CHECK(found == expected);
        BOOST_CHECK_LE(boxes.size(), std::max<std::size_t>(2 * array.size(), 2) - 1);
    }
}

BOOST_FIXTURE_TEST_CASE(an_intersection_has_the_common_elements, Dice) {
    for (int round = 0; round < 500; ++round) {
        const Shape array = shape(roll(0, 3), 1, 4);
        const Box left = box_in(array);
        const Box right = box_in(array);
        Numbers expected;
        std::ranges::set_intersection(positions(array, left), positions(array, right),
                                      std::back_inserter(expected));
        const auto shared = intersect(left, right);
        BOOST_CHECK_EQUAL(shared.has_value(), !expected.empty());
        BOOST_CHECK(!shared || positions(array, *shared) == expected);
    }
}

BOOST_FIXTURE_TEST_CASE(chunks_cover_a_dataset_once, Dice) {
    for (int round = 0; round < 300; ++round) {
        const Shape array = shape(roll(1, 3), 1, 7);
        const ChunkGrid grid(array, shape(array.size(), 1, 4));
        std::vector<Numbers> owners(array.elements());
        for (std::uint64_t index = 0; index < grid.count(); ++index) {
            for (const std::uint64_t position : positions(array, grid.box(index))) {
                owners.at(position).push_back(index);
            }
        }
        BOOST_REQUIRE(std::ranges::all_of(owners, [](auto& one) { return one.size() == 1; }));

        const Box box = box_in(array);
        std::set<std::uint64_t> expected;
        for (const std::uint64_t position : positions(array, box)) {
            expected.insert(owners[position][0]);
        }
        BOOST_CHECK(std::ranges::equal(grid.touching(box), expected));
    }
    BOOST_CHECK_EQUAL(ChunkGrid({0, 5}, {1, 2}).count(), 0U);
}

BOOST_AUTO_TEST_CASE(a_slab_is_unbroken_and_bounded) {
    BOOST_CHECK_EQUAL(slab_shape({4, 5, 6}, 1000), Shape({4, 5, 6}));
    BOOST_CHECK_EQUAL(slab_shape({4, 5, 6}, 89), Shape({2, 5, 6}));
    BOOST_CHECK_EQUAL(slab_shape({4, 5, 6}, 29), Shape({1, 4, 6}));
    BOOST_CHECK_EQUAL(slab_shape({4, 5, 6}, 0), Shape({1, 1, 1}));
    BOOST_CHECK_EQUAL(slab_shape({0, 6}, 100), Shape({1, 6}));
}

BOOST_AUTO_TEST_CASE(blocks_resolve_to_a_box_and_a_view) {
    BOOST_CHECK_EQUAL(resolve(joined(), {7, 4, 0}).box, (Box{{0}, {7}}));

    const LocalBlock flat =
        resolve(placed({100}, {10}, {4, 3}).within({6, 5}, {1, 1}).flattened(), {30, 4, 0});
    BOOST_CHECK_EQUAL(flat.box, (Box{{10}, {12}}));
    BOOST_CHECK_EQUAL(flat.memory.shape, Shape({4, 3}));
    BOOST_CHECK_EQUAL(flat.memory.start_bytes, 24U);

    BOOST_CHECK_EQUAL(resolve(scalar(), {1, 4, 0}).memory.shape, Shape());
    BOOST_CHECK_EQUAL(resolve(scalar(), {0, 4, 0}).memory.shape, Shape{0});
    BOOST_CHECK_EQUAL(resolve(scalar(), {0, 4, 0}).box, Box());
    BOOST_CHECK_EQUAL(resolve(joined({0, 3}).within({2, 5}, {1, 1}), {0, 4, 0}).box.shape,
                      Shape({0, 3}));
}

BOOST_AUTO_TEST_CASE(a_bad_block_says_what_was_expected) {
    constexpr std::uint64_t most = ~std::uint64_t{0};
    check_refused(joined({64, 64}), 4000, {"expected 4096 elements, received 4000"});
    check_refused(scalar(), 2, {"expected 1", "received 2"});
    check_refused(joined({4, -1}), 0, {"negative", "-1"});
    check_refused(joined(Shape()), 1, {"at least 1 axis"});
    check_refused(joined({most, 0}), 0, {"2^62"});
    check_refused(tiled({2}, {2, 2}), 4, {"grid", "2 axes, received 1"});
    check_refused(tiled({2, 0}, {2, 2}), 4, {"grid", "[2, 0]"});
    check_refused(placed({8}, {6}, {4}), 4, {"out of bounds", "[8]", "[4] at [6]"});
    check_refused(placed({8}, {most}, {4}), 4, {"out of bounds"});
    check_refused(placed({8, 8}, {0}, {0}), 0, {"global shape", "1 axis, received 2"});
    check_refused(placed({1L << 31, 1L << 31}, {0, 0}, {1, 1}), 1, {"2^62"});
    check_refused(joined({4}).within({6}, {1}), 4, {"expected 6 elements, received 4"});
    check_refused(joined({4}).within({6}, {3}), 6, {"within the buffer [6]", "[4] at [3]"});
    check_refused(joined({4}).within({6}, {0}, {0}), 6, {"stride", "[0]"});
    check_refused(joined({3}).within({6}, {0}, {most / 2 + 1}), 6, {"within the buffer"});
}

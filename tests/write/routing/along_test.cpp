/// \file
/// Ids that index any axis, against a plain model.

#include "base/row_ids.hpp"
#include "write/routing/storages.hpp"

#include <numeric>
#include <random>

using namespace cistern;
using namespace test;

namespace {

using Columns = std::vector<std::uint64_t>;

/// A dataset whose elements count from 1, and whose axis `axis` the ids index.
struct Indexed {
    Shape shape;
    std::size_t axis;

    [[nodiscard]] Shape row_shape() const {
        std::vector<std::uint64_t> extents(shape.begin(), shape.end());
        extents.erase(extents.begin() + static_cast<std::ptrdiff_t>(axis));
        return extents;
    }

    [[nodiscard]] Block block(const Columns& ids) const {
        return indexed(shape[axis], ids, row_shape()).along(axis);
    }

    /// Where the elements that these ids select lie in the dataset, in the order of their block.
    [[nodiscard]] std::vector<std::size_t> places(const Columns& ids) const {
        const std::size_t inner =
            Shape(std::span(shape.begin() + axis + 1, shape.end())).elements();
        std::vector<std::size_t> all;
        for (std::size_t layer = 0; layer < shape.elements(); layer += shape[axis] * inner) {
            for (const std::uint64_t id : ids) {
                for (std::size_t element = 0; element < inner; ++element) {
                    all.push_back(layer + id * inner + element);
                }
            }
        }
        return all;
    }

    [[nodiscard]] Ints values(const Columns& ids, int plus = 0) const {
        Ints all;
        for (const std::size_t place : places(ids)) {
            all.push_back(static_cast<int>(place) + 1 + plus);
        }
        return all;
    }
};

struct Along : Run {
    /// This rank's part of the numbers below `count`, dealt out in no order.
    [[nodiscard]] Columns dealt(std::size_t count, unsigned seed = 1) const {
        Columns all(count);
        std::iota(all.begin(), all.end(), 0);
        std::ranges::shuffle(all, std::mt19937(seed));
        const auto edge = [&](int part) { return all.begin() + std::ssize(all) * part / ranks; };
        return {edge(rank), edge(rank + 1)};
    }

    /// Collective. Both ways to read iteration 0.
    void check_reads(const char* name, const Block& block, const Ints& expected) const {
        ParallelDataCollector in = open(Access::read_only);
        const Reader reader = in.read(0);
        Ints alone(expected.size(), -1);
        Ints together = alone;
        reader.read_into(name, alone, block);
        in.read_into(reader, name, together, block);
        BOOST_CHECK(alone == expected);
        BOOST_CHECK(together == expected);
    }

    template <class Expected>
    void check_refused(const Work& work, std::initializer_list<std::string_view> parts) const {
        check_fails_together<Expected>([&] { write(0, work); }, parts);
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(along, Along)

BOOST_AUTO_TEST_CASE(columns_are_stored_behind_their_levels) {
    const Indexed field{{3, 11}, 1};
    const Columns mine = dealt(11);
    write(0, [&](Writer& step) {
        step.write("u", field.values(mine), indexed(11, mine, {3}).along(1),
                   {.dimensions = {"level", "column"}});
    }).has("u", {3, 11}, numbers(33));
    check_reads("u", field.block(mine), field.values(mine));
}

BOOST_AUTO_TEST_CASE(random_ids_on_any_axis_match_the_model) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        std::mt19937 random(seed);
        Indexed field{Shape::filled(1 + random() % 4, 0), 0};
        std::ranges::generate(field.shape, [&] { return 1 + random() % 3; });
        field.axis = random() % field.shape.size();
        const std::uint64_t rows = 1 + random() % (seed % 3 == 0 ? 20'000 : 40);
        field.shape[field.axis] = rows;
        const auto draw = [&] {
            Columns ids(random() % 4 * (random() % rows) / 4);
            std::ranges::generate(ids, [&] { return random() % rows; });
            return ids;
        };

        Ints expected(field.shape.elements());
        std::array<Columns, 2> mine;
        Columns wanted;
        for (int giver = 2 * ranks; giver-- > 0;) {  // Each rank gives two blocks, or one.
            const Columns given = giver % 2 == 1 && seed % 2 == 0 ? Columns() : draw();
            const Columns asked = draw();
            for (const std::size_t place : field.places(given)) {
                expected[place] = static_cast<int>(place) + 1 + 1000 * giver;
            }
            if (giver / 2 == rank) {
                mine.at(giver % 2) = given;
                wanted = asked;
            }
        }
        const auto work = [&](Writer& step) {
            for (int part = 0; part <= static_cast<int>(seed % 2); ++part) {
                step.put("u", field.values(mine.at(part), 1000 * (2 * rank + part)),
                         field.block(mine.at(part)).shared());
            }
        };
        BOOST_CHECK(write(0, work, Access::create, storage_for(seed))->read<int>("u") == expected);
        Ints part;
        for (const std::size_t place : field.places(wanted)) {
            part.push_back(expected[place]);
        }
        check_reads("u", field.block(wanted), part);
    }
}

BOOST_AUTO_TEST_CASE(variables_of_one_round_keep_their_own_ids_types_and_options) {
    constexpr std::size_t columns = 50;
    const Columns first = dealt(columns);
    // It differs from the first on the last rank only, so that the others cannot tell.
    const Columns second = is_last ? Columns(first.rbegin(), first.rend()) : first;
    const Block usual = indexed(columns, first);
    const Block other = is_last ? indexed(columns, second) : usual;
    const auto field_of = [](int variable) { return Indexed{{variable % 4, columns}, 1}; };
    const Stored stored = write(0, [&](Writer& step) {
        for (int variable = 0; variable < 24; ++variable) {
            const bool is_other = variable % 5 == 0;
            const Block block = (is_other ? other : usual).rows_of({variable % 4}).along(1);
            const Ints values = field_of(variable).values(is_other ? second : first, variable);
            const std::string name = std::to_string(variable);
            if (variable % 3 == 0) {
                step.put(name, std::vector<double>(values.begin(), values.end()), block,
                         {.store_as = type_of<float>()});
            } else {
                step.put(name, copy(values), block);
            }
        }
    });
    for (int variable = 0; variable < 24; ++variable) {
        const std::string name = std::to_string(variable);
        const Shape shape = field_of(variable).shape;
        const Ints expected = numbers(shape.elements(), 1 + variable);
        BOOST_CHECK_EQUAL(stored->shape(name), shape);
        BOOST_CHECK(stored->type(name) == (variable % 3 == 0 ? type_of<float>() : type_of<int>()));
        BOOST_CHECK(std::ranges::equal(stored->read<double>(name), expected));
    }
}

BOOST_AUTO_TEST_CASE(large_arrays_in_no_order_arrive_whole_also_between_other_values) {
    // Rows of 32 bytes, and more of them than the cache holds, so that they take a detour.
    const Indexed field{{2, 140'000 * ranks, 8}, 1};
    const Columns mine = dealt(field.shape[1]);
    const Ints values = field.values(mine);
    const Block dense = field.block(mine);
    const Block spaced = dense.within({2, mine.size(), 16}, {0, 0, 1}, {1, 1, 2});
    Ints padded(2 * values.size(), -1);
    for (std::size_t index = 0; index < values.size(); ++index) {
        padded[2 * index + 1] = values[index];
    }
    const Stored stored = write(0, [&](Writer& step) {
        step.put("dense", borrow(values), dense);
        step.put("spaced", borrow(padded), spaced);
    });
    BOOST_CHECK(!dense.spec().ids->detour.if_made()->places.empty());
    const Ints expected = numbers(field.shape.elements());
    BOOST_CHECK(stored->read<int>("dense") == expected && stored->read<int>("spaced") == expected);
    check_reads("spaced", dense, values);
    check_reads("dense", spaced, padded);
}

BOOST_AUTO_TEST_CASE(the_columns_may_lie_within_a_padded_array) {
    const Indexed field{{3, 20}, 1};
    const Columns mine = dealt(20);
    const Shape buffer{5, mine.size() + 3};
    const Box inside{{1, 2}, {3, mine.size()}};
    Ints padded(buffer.elements(), -1);
    const Ints values = field.values(mine);
    for (std::size_t index = 0; const std::size_t place : positions(buffer, inside)) {
        padded[place] = values[index++];
    }
    const Block block = field.block(mine).within(buffer, inside.offset);
    write(0, [&](Writer& step) { step.write("u", padded, block); }).has("u", {3, 20}, numbers(60));
    check_reads("u", block, padded);
}

BOOST_AUTO_TEST_CASE(a_bad_axis_fails_on_all_ranks) {
    const auto with_axis = [&](int axis) {
        return [this, axis](Writer& step) {
            step.write("u", Ints{1, 2}, indexed(9, {rank}, {2}).along(is_last ? axis : 1));
        };
    };
    check_refused<UsageError>(with_axis(2), {"\"u\"", "along", "[2]"});
    check_refused<UsageError>(with_axis(-1), {"\"u\"", "along", "-1"});
    check_refused<UsageError>([](Writer& step) { step.write("u", Ints{1}, joined().along(0)); },
                              {"along", "indexed"});
    check_refused<MismatchError>(
        [&](Writer& step) {
            step.put("u", Ints(9), indexed(9, {2 * rank}, {9}).along(1));
            step.put("u", Ints(9), indexed(9, {2 * rank + 1}, {9}));
        },
        {"\"u\"", "along axis 1", "along axis 0"});
}

BOOST_AUTO_TEST_SUITE_END()

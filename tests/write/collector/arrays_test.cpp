/// \file
/// What other languages need: any strides and byte order, wide booleans, coordinates on the grid,
/// error codes, warnings and abandoning.

#include "write/collector/harness.hpp"

#include <cistern/views.hpp>

#include <numeric>
#include <random>

using namespace cistern;
using namespace test;

namespace {

/// An array whose axes lie in memory in any order and direction, with gaps.
struct Scattered {
    Scattered(const Shape& shape, std::mt19937& random) : axes(shape.size()) {
        std::vector<std::size_t> order(shape.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, random);
        std::int64_t step = 1;
        for (const std::size_t axis : order) {
            const auto count = static_cast<std::int64_t>(shape[axis]);
            step *= random() % 3 == 0 ? 2 : 1;
            const bool is_reversed = random() % 2 == 0;
            first += is_reversed ? (count - 1) * step : 0;
            axes[axis] = {shape[axis], (is_reversed ? -4 : 4) * step};
            step *= count;
        }
        memory.assign(static_cast<std::size_t>(step), 0);
        places = {first};
        for (const BufferAxis& axis : axes) {
            for (const std::int64_t outer : std::exchange(places, {})) {
                for (std::int64_t index = 0; std::cmp_less(index, axis.count); ++index) {
                    places.push_back(outer + index * axis.stride_bytes / 4);
                }
            }
        }
    }

    void assign(const Ints& values, bool swaps) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            const auto word = static_cast<std::uint32_t>(values[index]);
            memory[places[index]] = static_cast<int>(swaps ? __builtin_bswap32(word) : word);
        }
    }

    template <class Byte = const std::byte>
    [[nodiscard]] BasicBuffer<Byte> buffer(bool swaps) {
        const Type& type = type_of<std::int32_t>();
        return {swaps ? Type::swapped(type) : type, reinterpret_cast<Byte*>(&memory[first]),
                places.size(), 0, axes};
    }

    std::vector<BufferAxis> axes;
    std::int64_t first = 0;
    Ints memory;
    std::vector<std::int64_t> places;  ///< Of the elements, in C order.
};

template <class T>
Buffer as(const Type& type, const std::vector<T>& data) {
    return {type, reinterpret_cast<const std::byte*>(data.data()),
            data.size() * sizeof(T) / type.size()};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(foreign_arrays, Run)

BOOST_AUTO_TEST_CASE(large_transposed_arrays_keep_their_values) {
    // A plane is so large that several are packed ahead, and the last band is cut short.
    const Shape mine{75, 80, 110};
    const Shape whole{mine[0], mine[1], 2 * mine[2] * ranks};
    std::array<Ints, 2> memory;
    std::vector<std::pair<Buffer, Box>> blocks;
    for (Ints& array : memory) {
        const Box box{{0, 0, (2 * rank + blocks.size()) * mine[2]}, mine};
        const Ints values = numbers_in(whole, box);
        array.resize(values.size());
        for (std::size_t index = 0; index < values.size(); ++index) {
            array[index % 110 * 6000 + index / 110 % 80 * 75 + index / 8800] = values[index];
        }
        Buffer buffer = borrow(array).buffer;
        buffer.axes = {{75, 4}, {80, 4 * 75}, {110, 4 * 6000}};
        blocks.emplace_back(buffer, box);
    }
    const Stored stored = write(0, [&](Writer& step) {
        for (const auto& [buffer, box] : blocks) {
            const Block block = placed(whole, box.offset, mine);
            step.put("side_by_side", borrow(buffer), block, {.chunks = Chunks{5, 80, 110}});
            step.put("wide", borrow(buffer), block, {.store_as = type_of<std::int64_t>()});
            step.put("joined", borrow(buffer), joined(mine));
        }
    });
    const Ints all = numbers(whole.elements());
    stored.has("side_by_side", whole, all);
    BOOST_CHECK(stored->read<int>("wide") == all);
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        const Box box{{(2 * rank + index) * mine[0], 0, 0}, mine};
        BOOST_CHECK(stored->read<int>("joined", box) == numbers_in(whole, blocks[index].second));
    }
}

BOOST_AUTO_TEST_CASE(members_of_many_structs_reach_their_own_datasets) {
    struct Triple {
        int a, b, c;
    };
    const int count = 300'001;  // Two slabs and a rest.
    std::vector<Triple> structs;
    for (int index = rank * count; index < (rank + 1) * count; ++index) {
        structs.push_back({index + 1, index + 5, index + 9});
    }
    ParallelDataCollector out = open();
    for (const std::uint64_t id : {0U, 1U}) {
        Writer step = out.begin(id);
        step.put("x", borrow(member(structs, &Triple::c)));
        step.put("y", numbers(2, 2 * rank + 1));
        step.put("z", borrow(member(structs, &Triple::a)));
        id == 0 ? step.commit() : step.commit_async();
        out.wait();
        const Stored stored(series, id);
        stored.has("x", numbers(count * ranks, 9));
        stored.has("y", numbers(2 * ranks));
        stored.has("z", numbers(count * ranks));
    }
}

BOOST_AUTO_TEST_CASE(any_strides_and_byte_order_are_written_and_read) {
    std::mt19937 random(15);
    for (std::uint64_t trial = 0; trial < 24; ++trial) {
        const Shape mine = trial < 20 ? Shape{3, 1 + trial % 4, 5} : Shape{31, 40, 53};
        const Shape whole{mine[0] * ranks, mine[1], mine[2]};
        const Box box{{mine[0] * rank, 0, 0}, mine};
        const bool swaps = trial % 2 == 1;
        Scattered array(mine, random);
        array.assign(numbers_in(whole, box), swaps);
        std::vector<std::uint64_t> rows(mine[0]);
        std::iota(rows.begin(), rows.end(), box.offset[0]);
        const Block by_id = indexed(whole[0], rows, {mine[1], mine[2]});
        const Block flat = placed({whole.elements()}, {mine.elements() * rank}, {mine.elements()});

        const Stored stored = write(trial, [&](Writer& step) {
            const Buffer data = array.buffer(swaps);
            step.write("joined", data, joined(mine));
            step.write("chunked", data, joined(mine), {.chunks = Chunks{2, 2, 3}});
            step.write("wide", data, joined(mine), {.store_as = type_of<double>()});
            step.write("flat", data);
            step.write("reshaped", data, joined({mine[0], mine[1] * mine[2]}));
            step.write("within", data, joined({1, 1, 2}).within(mine, {2, 0, 1}, {1, 1, 3}));
            step.write("indexed", data, by_id);
            step.put("copied", copy(data), joined(mine));
        });
        const Ints all = numbers(whole.elements());
        stored.has("flat", all);
        stored.has("reshaped", {whole[0], mine[1] * mine[2]}, all);
        const int corner = numbers_in(whole, box)[2 * mine[1] * mine[2]];
        BOOST_CHECK(stored->read<int>("within", {{rank, 0, 0}, {1, 1, 2}}) ==
                    (Ints{corner + 1, corner + 4}));
        for (const char* name : {"joined", "chunked", "indexed", "copied"}) {
            stored.has(name, whole, all);
        }
        const Block place = placed(whole, box.offset, mine);
        for (const auto& [name, block] : {std::pair{"joined", place},
                                          {"chunked", place},
                                          {"wide", place},
                                          {"flat", flat},
                                          {"joined", by_id}}) {
            Scattered again = array;
            std::ranges::fill(again.memory, 0);
            stored->read_bytes(name, again.buffer<std::byte>(swaps), block);
            BOOST_CHECK_MESSAGE(again.memory == array.memory, name << " of trial " << trial);
        }
    }
}

BOOST_AUTO_TEST_CASE(views_follow_the_strides) {
    std::mt19937 random(3);
    const Shape mine{2, 4, 3};
    const Shape whole{2 * ranks, 4, 3};
    Scattered array(mine, random);
    array.assign(numbers_in(whole, {{2 * rank, 0, 0}, mine}), true);
    write(0, [&](Writer& step) {
        const Buffer data = array.buffer(true);
        write_slice(step, "plane", data, joined(mine), {{1, 2}});
        write_coarsened(step, "means", data, joined(mine), {1, 4, 1});
        write_components(step, {"x", "y", "z"}, data, Components::trailing, joined({2, 4}));
        write_components(step, {"even", "odd"}, data, Components::trailing);
        step.write("same", Buffer{data.type, data.data, 6, 0, {{2, 0}, {3, 0}}}, joined({2, 3}));
    }).h5py(python_call("check_strided"));
}

BOOST_AUTO_TEST_CASE(wide_booleans_and_mixed_structs_are_stored_natively) {
    const Type logical = Type::boolean(4);
    const Type swapped = Type::swapped(type_of<std::int32_t>());
    const Type mixed = Type::compound(
        20, {{"a", 0, swapped}, {"b", 4, type_of<int>()}, {"c", 8, Type::array(logical, {2})}});
    const Ints truths{0, 1, -1, 256};
    const std::vector<std::uint8_t> mask{0, 2, 255};
    const Ints record{0x07000000, 9, 0, -1, 12345};
    const std::vector<std::uint32_t> number{0x0000803F, 0x000000C0};
    const Stored stored = write(0, [&](Writer& step) {
        step.write("truths", as(logical, truths));
        step.write("records", as(mixed, record));
        step.write("complex", as(Type::swapped(type_of<std::complex<float>>()), number));
        step.set_attribute("", "truths", as(logical, truths));
        step.declare("none", logical, {2});
        step.write("mask", as(Type::boolean(1), mask));
    });
    stored.h5py(python_call("check_truths_and_records"));

    Ints back(5, 77);
    auto* const to = reinterpret_cast<std::byte*>(back.data());
    stored->read_bytes("records", {mixed, to, 1}, placed({ranks}, {0}, {1}));
    BOOST_CHECK(back == (Ints{0x07000000, 9, 0, 1, 77}));
    BOOST_CHECK(Type::swapped(swapped) == type_of<int>() && swapped != type_of<int>());
    check_throws<UsageError>([] { (void)Type::swapped(Type::string(4)); }, {"a number"});
}

BOOST_AUTO_TEST_CASE(axes_that_contradict_the_count_fail_on_all_ranks) {
    const Ints data = numbers(6);
    Buffer wrong = as(type_of<int>(), data);
    wrong.axes = {{2, 12}, {is_last ? 4U : 3U, 4}};
    check_fails_together<UsageError>(
        [&] { write(0, [&](Writer& step) { step.write("x", wrong); }); },
        {"expected 6 elements", "[2, 4]"});
}

BOOST_AUTO_TEST_CASE(a_tile_may_state_its_coordinates, *needs_peers()) {
    const int column = ranks - 1 - rank;
    const Shape whole{2, ranks * (ranks + 1) / 2};
    const Box box{{0, column * (column + 1) / 2}, {2, column + 1}};
    const auto write_as = [&](const Block& block) {
        return write(0, [&](Writer& step) { step.write("x", numbers_in(whole, box), block); });
    };
    const Block tile = tiled({1, ranks}, box.shape);
    write_as(tile.at({0, column})).has("x", whole, numbers(whole.elements()));
    check_fails_together<MismatchError>([&] { write_as(tile.at({0, 0})); }, {"those of rank 0"});
    check_fails_together<UsageError>([&] { write_as(tile.at({0, rank + 1})); }, {"on the grid"});
    check_fails_together<UsageError>([&] { write_as(joined(box.shape).at({0, 0})); }, {"tiled"});
}

BOOST_AUTO_TEST_CASE(errors_have_codes_and_warnings_go_to_the_handler) {
    BOOST_CHECK(NotFoundError("x").code() == ErrorCode::not_found);
    BOOST_CHECK(Error("x").code() == ErrorCode::other);
    Names heard;
    set_warning_handler([&](std::string_view text) { heard.emplace_back(text); });
    const DatasetOptions options = DatasetOptions::parse("resizable = true\nchecksum = true");
    BOOST_CHECK(set_warning_handler({}));
    BOOST_CHECK(options == DatasetOptions{.resizable = true});
    BOOST_REQUIRE_EQUAL(heard.size(), 1);
    check_mentions(heard[0], {"checksum"});
    check_fails_together<UsageError>(
        [&] { together(MPI_COMM_WORLD, [&] { (void)Options::parse(is_last ? "=" : ""); }); });
}

BOOST_AUTO_TEST_CASE(one_rank_may_abandon_a_writer_or_a_collector, *needs_peers()) {
    ParallelDataCollector out = open();
    Writer step = out.begin(1);
    if (is_last) {
        step.abandon();
    } else {
        check_throws<PeerError>([&] { step.commit(); }, {"abandoned iteration 1"});
    }
    write_mark(out, 2);
    if (is_last) {
        out.abandon();
        out.abandon();
    }
    barrier();  // It has not waited for the others.
    if (!is_last) {
        check_throws<PeerError>([&] { (void)out.begin(3); });
    }
    BOOST_CHECK(Series::open(series).iterations() == Ids{2});
}

BOOST_AUTO_TEST_SUITE_END()

/// \file
/// Changes to datasets that go wrong only for certain bytes, shapes or files.

#include "write/collector/dice.hpp"
#include "write/collector/harness.hpp"

#include <fstream>

using namespace cistern;
using namespace test;
namespace fs = std::filesystem;

namespace {

template <class T>
std::vector<T> noise(std::size_t count, unsigned seed) {
    Dice dice(seed);
    std::vector<T> values(count);
    std::ranges::generate(values, [&] { return static_cast<T>(dice.below(~0ULL)); });
    return values;
}

std::string contents_of(const fs::path& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

struct Changes : Run {
    /// The last rank gives all of the values.
    template <class T>
    void put(Writer& step, const std::string& name, const std::vector<T>& values,
             const DatasetOptions& options) const {
        step.put(name, is_last ? std::vector(values) : std::vector<T>(), joined(), options);
    }

    /// Runs `first` and `second` as two rounds of one iteration, and then as two commits.
    void together_and_apart(const Work& first, const Work& second,
                            const std::function<void(const Stored&)>& check) const {
        check(write(0, [&](Writer& step) {
            first(step);
            step.flush();
            second(step);
        }));
        write(0, first);
        check(write(0, second, Access::read_write));
    }

    [[nodiscard]] std::uint64_t file_bytes() const {
        return fs::file_size(Series::open(series).file(0));
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(filtered_changes, Changes, *needs_filters())

BOOST_AUTO_TEST_CASE(a_chunk_that_was_stored_raw_may_be_cut_anywhere) {
    const auto values = noise<std::uint8_t>(100, 1);
    const auto for_each_length = [](auto visit) {
        for (std::uint64_t length = 60; length < 100; ++length) {
            visit(std::to_string(length), length);
        }
    };
    const Work create = [&](Writer& step) {
        for_each_length([&](const auto& name, auto) {
            put(step, name, values, {Chunks{100}, Compression::gzip(), true});
        });
    };
    const Work cut = [&](Writer& step) {
        for_each_length([&](const auto& name, auto length) { step.resize(name, {length}); });
    };
    const auto check = [&](const Stored& stored) {
        for_each_length([&](const auto& name, auto length) {
            stored.has(name, to_value(std::span(values).first(length)));
        });
    };
    together_and_apart(create, cut, check);
    write(0, create, Access::create, {.engine = Engine::direct, .checksum = true});
    check(write(0, cut, Access::read_write));
}

BOOST_AUTO_TEST_CASE(the_space_of_a_raw_chunk_may_go_to_another_dataset) {
    const auto values = noise<std::uint64_t>(100, 2);
    const Work work = [&](Writer& step) {
        put(step, "a", values, {Chunks{100}, Compression::gzip()});
        put(step, "b", values, {Chunks{100}, Compression::gzip()});
        step.flush();
        step.remove("a");
        put(step, "a", values, {Chunks{100}, {}, true});
    };
    for (const Access access : {Access::create, Access::append}) {
        const Stored stored = write(0, work, access);
        stored.has("a", to_value(values));
        stored.has("b", to_value(values));
    }
}

BOOST_AUTO_TEST_CASE(a_declared_cube_takes_its_chunks_from_the_first_plane) {
    const Shape cube{96, 96, 96};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Stored stored = write(0, [&](Writer& step) {
            step.declare<std::int32_t>("cube", cube, {.compression = Compression::gzip()});
            step.set_attribute("cube", "axis", axis);
            Box plane{{0, 0, 0}, cube};
            for (plane.shape[axis] = 1; plane.offset[axis] < cube[axis]; ++plane.offset[axis]) {
                step.flush();
                if (is_last) {
                    step.put("cube", numbers_in(cube, plane),
                             placed(cube, plane.offset, plane.shape));
                }
            }
        });
        stored.has("cube", cube, numbers(cube.elements()));
        stored.h5py("assert it['cube'].chunks[it['cube'].attrs['axis']] <= 2");
        BOOST_CHECK_LT(file_bytes(), 4 * cube.elements());
    }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(changes, Changes)

BOOST_AUTO_TEST_CASE(a_dataset_that_starts_small_may_grow_along_any_axis) {
    const std::vector<std::pair<Shape, Shape>> growths{
        {{0, 0}, {10, 20000}},  {{1, 1}, {10, 20000}}, {{10, 0}, {10, 20000}},
        {{10, 1}, {10, 20000}}, {{2, 2}, {10, 20000}}, {{0, 0, 0}, {4, 200, 250}},
        {{0, 3}, {60000, 3}},   {{1, 3}, {60000, 3}}};
    for (const auto& growth : growths) {
        const Shape& end = growth.second;
        BOOST_TEST_INFO_SCOPE(growth.first << " to " << end);
        const Tile tile(end);
        together_and_apart(
            [&](Writer& step) {
                step.declare<std::int32_t>("x", growth.first, {.resizable = true});
            },
            [&](Writer& step) {
                step.resize("x", end);
                step.write("x", numbers_in(end, tile.box), tiled(tile.grid, tile.box.shape));
            },
            [&](const Stored& stored) {
                stored.has("x", end, numbers(end.elements()));
                BOOST_CHECK_LT(file_bytes(), 5 * sizeof(std::int32_t) * end.elements());
            });
    }
}

BOOST_AUTO_TEST_CASE(a_cut_along_any_axes_reaches_all_chunks_past_the_edge) {
    const Shape cube{7, 7, 7};
    for (unsigned axes = 1; axes < 8; ++axes) {
        const Shape cut{(axes & 1U) != 0 ? 3 : 7, (axes & 2U) != 0 ? 4 : 7,
                        (axes & 4U) != 0 ? 5 : 7};
        write(0, [&](Writer& step) {
            const Box box{{0, 0, 0}, {is_last ? 7 : 0, 7, 7}};
            step.write("x", Ints(box.shape.elements(), 1), placed(cube, box.offset, box.shape),
                       {Chunks{2, 2, 2}, {}, true});
            step.resize("x", cut);
            step.flush();
            step.resize("x", cube);
            step.set_attribute("x", "cut", std::vector(cut.begin(), cut.end()));
        }).h5py(python_call("check_cut"));
    }
}

BOOST_AUTO_TEST_CASE(a_new_file_reuses_the_space_of_what_is_removed) {
    const Shape whole{200, 601};
    const Tile tile(whole);
    for (const DatasetOptions& options :
         {DatasetOptions{Chunks::none()}, DatasetOptions{Chunks{128, 601}},
          DatasetOptions{Chunks{32, 32}}, DatasetOptions{{}, Compression::gzip()}}) {
        const Work work = [&](Writer& step) {
            for (int turn = 0; turn < 12; ++turn) {
                step.remove_if_present("g");
                step.write("g/x",
                           turn < 11 ? noise<std::int32_t>(tile.box.shape.elements(), 1)
                                     : numbers_in(whole, tile.box),
                           tiled(tile.grid, tile.box.shape), options);
            }
            step.declare<std::int32_t>("zeros", whole, {Chunks::none()});
        };
        const Stored stored = write(0, work, Access::create, {.engine = Engine::direct});
        stored.has("g/x", whole, numbers(whole.elements()));
        stored.has("zeros", whole, Ints(whole.elements()));
        BOOST_CHECK_LT(file_bytes(), 3 * sizeof(std::int32_t) * whole.elements());
    }
}

BOOST_AUTO_TEST_CASE(attributes_follow_a_soft_link_within_the_file) {
    for (const std::string name : {"sim", "sim.h5"}) {
        series = directory / name;
        write(0, [](Writer& step) {
            step.write("g/x", Ints{1});
            step.set_attribute("g/x", "old", 1);
        });
        edit_with_h5py(Series::open(series).file(0), python_call("add_soft_links"));
        const Work change = [](Writer& step) {
            step.remove_attribute("near", "old");
            step.set_attribute("chain", "new", 2);
            step.set_attribute("group", "new", 3);
        };
        write(0, change, Access::read_write).h5py(python_call("check_changes_through_links"));
        check_fails_together<UsageError>(
            [&] {
                write(
                    0, [](Writer& step) { step.write("near", Ints{2}); }, Access::read_write);
            },
            {"is a link"});
    }
}

BOOST_AUTO_TEST_CASE(no_change_follows_a_link_out_of_the_file) {
    run_python(directory, python_call("write_links_out_of_files"));
    const std::string other = contents_of(directory / "other.h5");
    const auto refuses = [&](const Work& work, std::string_view words = "is a link") {
        check_fails_together<UsageError>([&] { write(0, work, Access::read_write); }, {words});
    };
    for (const std::string link : {"external", "soft", "dangling"}) {
        refuses([&](Writer& step) { step.set_attribute(link, "new", 1); });
        refuses([&](Writer& step) { step.set_attribute(link + "/below", "new", 1); });
        refuses([&](Writer& step) { step.remove_attribute(link, "old"); });
        refuses([&](Writer& step) { step.write(link, Ints{1}); });
        refuses([&](Writer& step) { step.resize(link, {0}); });
    }
    refuses(
        [&](Writer& step) {
            step.write("outside", Ints(is_last ? 1 : 0, 7), placed({1}, {0}, {is_last ? 1 : 0}));
        },
        "external");
    const Stored stored = write(
        0, [](Writer& step) { step.remove("external"); }, Access::read_write);
    stored.h5py("assert list(it) == ['dangling', 'outside', 'soft']");

    for (const char* name : {"iteration.h5", "data.h5", "header.h5"}) {
        series = directory / name;
        refuses([](Writer& step) { step.set_attribute("x", "new", 1); });
    }
    series = directory / "data.h5";
    check_fails_together<UsageError>([&] { open(Access::read_write).remove(0); }, {"is a link"});
    BOOST_CHECK(contents_of(directory / "other.h5") == other);
    BOOST_CHECK_EQUAL(contents_of(directory / "raw"), std::string(4, '\0'));
}

BOOST_AUTO_TEST_SUITE_END()

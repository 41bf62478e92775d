/// \file
/// Any box, from any kind of storage, into any kind of buffer.

#include "read/inputs.hpp"

#include <numeric>
#include <random>

using namespace cistern;
using test::check_equal;
using test::check_throws;
using test::made_by_h5py;

namespace {

/// Each element holds its own position in C order. The shapes have short rows, rows that are read
/// directly, and gaps that are skipped.
constexpr const char* every_storage = R"(
for name, shape, chunks in [('line', (200000,), (7000,)), ('wide', (9, 5000), (4, 2100)),
                            ('cube', (20, 50, 90), (7, 16, 32)), ('many', (3, 4, 5, 6, 7), (2,) * 5)]:
    a = np.arange(np.prod(shape), dtype='<i4').reshape(shape)
    g = f.create_group(name)
    g['contiguous'] = a
    g['big_endian'] = a.astype('>i4')
    g['real'] = a.astype('f8')
    g.create_dataset('chunked', data=a, chunks=chunks)
    g.create_dataset('growing', data=a, chunks=chunks, maxshape=(None,) * len(shape))
    g.create_dataset('gzip', data=a, chunks=chunks, compression=1, shuffle=True, fletcher32=True)
    g.create_dataset('gzip_big_endian', data=a.astype('>u8'), chunks=chunks, compression=1)
    g.create_dataset('scale_offset', data=a, chunks=chunks, scaleoffset=0)
    g.create_dataset('external', data=a, external=[(path + name, 0, a.nbytes)])
    layout = h5py.VirtualLayout(shape, 'i4')
    layout[...] = h5py.VirtualSource('.', name + '/gzip', shape)
    g.create_virtual_dataset('virtual', layout)
)";

using Random = std::mt19937_64;

Box random_box(const Shape& shape, Random& random) {
    Box box{Shape::filled(shape.size(), 0), shape};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (random() % 3 != 0) {
            box.offset[axis] = random() % shape[axis];
            box.shape[axis] =
                random() % 4 == 0 ? 1 : 1 + random() % (shape[axis] - box.offset[axis]);
        }
    }
    return box;
}

/// The positions in C order of every `stride`-th element of an array, from `box.offset` on.
std::vector<int> positions(const Shape& shape, const Box& box, std::uint64_t stride = 1) {
    std::vector<int> outer{0};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        std::vector<int> inner;
        for (const int position : outer) {
            for (std::uint64_t i = 0; i < box.shape[axis]; ++i) {
                inner.push_back(position * static_cast<int>(shape[axis]) +
                                static_cast<int>(box.offset[axis] + i * stride));
            }
        }
        outer = std::move(inner);
    }
    return outer;
}

struct Particle {
    double x = -1;
    int id = -1;
};

void check_members(const Reader& file, const std::string& name, const Block& block,
                   const std::vector<int>& expected) {
    std::vector<Particle> particles(expected.size());
    file.read_into(name, member(particles, &Particle::id), block);
    BOOST_CHECK(std::ranges::equal(particles, expected, {}, &Particle::id));
    BOOST_CHECK(std::ranges::all_of(particles, [](const Particle& p) { return p.x == -1; }));
}

void check_ghosts(const Reader& file, const std::string& name, const Shape& shape, const Box& box,
                  std::uint64_t stride) {
    Shape buffer = box.shape;
    for (std::uint64_t& extent : buffer) {
        extent = extent * stride + 1;
    }
    const Shape start = Shape::filled(shape.size(), 1);
    const std::vector<int> values = positions(shape, box);
    const std::vector<int> places = positions(buffer, {start, box.shape}, stride);
    std::vector<int> expected(buffer.elements(), -1);
    for (std::size_t i = 0; i < values.size(); ++i) {
        expected[static_cast<std::size_t>(places[i])] = values[i];
    }
    std::vector<int> cells(expected.size(), -1);
    file.read_into(name, cells,
                   placed(shape, box.offset, box.shape)
                       .within(buffer, start, Shape::filled(shape.size(), stride)));
    BOOST_CHECK(cells == expected);
}

void check_random_boxes(const Reader& file) {
    Random random(20260101);
    BOOST_CHECK_EQUAL(file.datasets().size(), 40U);
    for (const std::string& name : file.datasets()) {
        const Shape shape = file.info(name).shape;
        BOOST_CHECK_MESSAGE(file.read<int>(name) == positions(shape, file.share(name)), name);
        for (std::uint64_t round = 0; round < 6; ++round) {
            const Box box = random_box(shape, random);
            BOOST_TEST_INFO_SCOPE(name << ", " << box);
            const std::vector<int> expected = positions(shape, box);
            BOOST_CHECK(file.read<int>(name, box) == expected);
            BOOST_CHECK(std::ranges::equal(file.read<double>(name, box), expected));
            check_members(file, name, placed(shape, box.offset, box.shape), expected);
            check_ghosts(file, name, shape, box, round == 0 ? 2 : 1);
        }
    }
}

}  // namespace

BOOST_AUTO_TEST_CASE(random_boxes_in_the_oldest_format) {
    check_random_boxes(made_by_h5py(every_storage));
}

BOOST_AUTO_TEST_CASE(random_boxes_in_the_newest_format_behind_a_user_block) {
    check_random_boxes(
        made_by_h5py(every_storage, "'w', libver=('v110', 'v110'), userblock_size=1024"));
}

BOOST_AUTO_TEST_CASE(an_array_beyond_the_cache_with_rows_at_every_alignment) {
    const Reader file = made_by_h5py(R"(
f.create_dataset('a', data=np.arange(4200 * 1002, dtype='i4').reshape(4200, 1002), chunks=(700, 333)))");
    const Shape shape{4200, 1002};
    check_ghosts(file, "a", shape, {{0, 0}, shape}, 1);
}

BOOST_AUTO_TEST_CASE(a_flattened_block_fills_a_patch) {
    const Reader file = made_by_h5py(R"(
f['plain'] = np.arange(20, dtype='i4')
f.create_dataset('chunked', data=np.arange(20, dtype='i2'), chunks=(4,), compression=1))");
    for (const std::string& name : file.datasets()) {
        const Block patch = placed({20}, {3}, {2, 3});
        std::vector<int> dense(6);
        file.read_into(name, dense, patch.flattened());
        check_equal(dense, {3, 4, 5, 6, 7, 8});
        std::vector<int> ghosted(12, -1);
        file.read_into(name, ghosted, patch.within({3, 4}, {1, 1}).flattened());
        check_equal(ghosted, {-1, -1, -1, -1, -1, 3, 4, 5, -1, 6, 7, 8});
    }
}

BOOST_AUTO_TEST_CASE(what_nobody_wrote_has_the_fill_value) {
    const Reader file = made_by_h5py(R"(
f.create_dataset('untouched', (3,), '>i2', fillvalue=-7)
f.create_dataset('no_chunks', (3,), 'f4', chunks=(2,), fillvalue=9)
f.create_dataset('zeros', (5,), 'i4', chunks=(2,))[2] = 1
f.create_dataset('sparse', (5,), '>i8', chunks=(2,), fillvalue=4, compression=1)[2:4] = [1, 2])",
                                     "'w', userblock_size=512");
    const auto read = [&](const char* name, std::size_t count) {
        std::vector<int> values(count, -1);
        file.read_into(name, values);
        return values;
    };
    check_equal(read("untouched", 3), {-7, -7, -7});
    check_equal(read("no_chunks", 3), {9, 9, 9});
    check_equal(read("zeros", 5), {0, 0, 1, 0, 0});
    check_equal(read("sparse", 5), {4, 4, 1, 2, 4});
    BOOST_CHECK(file.blocks("untouched").empty());
    BOOST_CHECK(file.blocks("no_chunks").empty());
}

BOOST_AUTO_TEST_CASE(scalars_and_empty_datasets) {
    const Reader file = made_by_h5py(R"(
f['scalar'] = 2.5
f['null'] = h5py.Empty('f4')
f.create_dataset('no_rows', (0, 3), 'i4', maxshape=(None, 3)))");
    check_equal(file.read<float>("scalar"), {2.5F});
    std::array<double, 1> one{};
    file.read_into("scalar", one, scalar());
    BOOST_CHECK_EQUAL(one[0], 2.5);
    BOOST_CHECK_EQUAL(file.share("scalar"), Box{});
    check_equal(file.blocks("scalar"), {Box{}});

    BOOST_CHECK_EQUAL(file.info("null").shape, Shape{0});
    BOOST_CHECK(file.info("no_rows").resizable);
    for (const char* name : {"null", "no_rows"}) {
        BOOST_CHECK(file.read<float>(name, file.share(name)).empty());
        BOOST_CHECK(file.blocks(name).empty());
        file.read_into(name, std::span<float>());
    }
    check_throws<UsageError>([&] { file.read_into("scalar", std::span<float>()); }, {"received 0"});
}

BOOST_AUTO_TEST_CASE(a_wrong_box_or_buffer_is_refused) {
    const Reader file = made_by_h5py("f['g/a'] = np.arange(24).reshape(4, 6)");
    const auto box = [&](const Box& wanted) {
        return [=] { (void)file.read<int>("g/a", wanted); };
    };
    check_throws<UsageError>(box({{3, 0}, {2, 6}}), {"\"g/a\"", "input.h5", "[4, 6]", "[2, 6]"});
    check_throws<UsageError>(box({{0}, {4}}), {"[4, 6]"});
    check_throws<UsageError>(box({{-1, 0}, {1, 1}}), {"offset"});
    BOOST_CHECK(file.read<int>("/g//a", {{4, 0}, {0, 6}}).empty());

    std::vector<int> six(6);
    const auto into = [&](const Block& block) {
        return [&, block] { file.read_into("g/a", six, block); };
    };
    check_throws<UsageError>(into(joined()), {"expected 24", "received 6"});
    check_throws<UsageError>(into(tiled({1, 1}, {1, 6})), {"tiled"});
    check_throws<MismatchError>(into(placed({5, 6}, {0, 0}, {1, 6})), {"[4, 6]", "[5, 6]"});
    check_throws<MismatchError>(into(joined({1, 6})), {"[4, 6]", "[1, 6]"});
    check_throws<UsageError>(
        [&] {
            file.read_bytes("g/a", {type_of<int>(), nullptr, 24}, joined());
        },
        {"null"});
    check_throws<UsageError>([&] { (void)file.info("../a"); }, {".."});
}

BOOST_AUTO_TEST_CASE(blocks_are_the_stored_chunks) {
    constexpr const char* script = R"(
f['whole'] = np.zeros((2, 3))
for name, maxshape in [('fixed', None), ('rows', (None, 7)), ('columns', (5, None)), ('both', (None, None))]:
    d = f.create_dataset(name, (5, 7), 'i1', chunks=(2, 3), maxshape=maxshape)
    d[4, 6] = d[0, 4] = d[2, 0] = 1
d = f.create_dataset('vast', (2**28, 2**28), 'i1', chunks=(4, 4), maxshape=(None, None))
for i in range(300):
    d[i * 2**19, i * 400:i * 400 + 8] = 1)";
    for (const char* options : {"'w'", "'w', libver=('v110', 'v110')"}) {
        const Reader file = made_by_h5py(script, options);
        check_equal(file.blocks("whole"), {{{0, 0}, {2, 3}}});
        for (const char* name : {"fixed", "rows", "columns", "both"}) {
            check_equal(file.blocks(name), {{{0, 3}, {2, 3}}, {{2, 0}, {2, 3}}, {{4, 6}, {1, 1}}});
        }
        std::vector<Box> expected;
        expected.reserve(600);
        for (int i = 0; i < 600; ++i) {
            expected.push_back({{i / 2 << 19, i / 2 * 400 + i % 2 * 4}, {4, 4}});
        }
        check_equal(file.blocks("vast"), expected);
    }
}

BOOST_AUTO_TEST_CASE(info_describes_the_storage) {
    const DatasetInfo info = made_by_h5py(R"(
f.create_dataset('a', data=np.ones((40, 50), '>f4'), chunks=(8, 50), shuffle=True, compression=6))")
                                 .info("a");
    BOOST_CHECK_EQUAL(info.shape, (Shape{40, 50}));
    BOOST_CHECK_EQUAL(info.chunks, (Shape{8, 50}));
    BOOST_CHECK_EQUAL(info.type, type_of<float>());
    BOOST_REQUIRE_EQUAL(info.filters.size(), 2U);
    BOOST_CHECK_EQUAL(info.filters[0].name, "shuffle");
    BOOST_CHECK_EQUAL(info.filters[1].name, "gzip");
    check_equal(info.filters[1].parameters, {6U});
    BOOST_CHECK(info.stored_bytes > 0 && info.stored_bytes < 1000);
    BOOST_CHECK(!info.resizable);
}

BOOST_AUTO_TEST_CASE(a_long_run_reads_to_any_place_within_a_page) {
    constexpr std::size_t count = 100'000;
    const Reader file = test::made_by_h5py("f['a'] = np.arange(100000, dtype='u4')");
    std::vector<std::uint32_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0U);
    for (std::size_t lead = 1; lead <= 1024; lead += 3) {
        std::vector<std::uint32_t> memory(count + 1025);
        const auto place = std::span(memory).subspan(lead, count);
        file.read_into("a", place);
        BOOST_CHECK(std::equal(place.begin(), place.end(), expected.begin()));
        BOOST_CHECK(memory[lead - 1] == 0 && memory[lead + count] == 0);
    }
}

/// \file
/// Restarts on several ranks: their shares, what they read, and the files of release 1.0.0.

#include "read/inputs.hpp"
#include "read/share.hpp"
#include "write/collector/harness.hpp"

#include <fstream>

namespace {

using namespace cistern;
using test::Ints;
using test::numbers;
namespace fs = std::filesystem;

struct Reads {
    std::uint64_t calls = 0;
    std::uint64_t bytes = 0;
};

/// The system calls by which this thread reads during `work`, and two for asking the kernel.
Reads count_reads(const std::function<void()>& work) {
    const auto so_far = [] {
        Reads reads;
        std::ifstream counts("/proc/thread-self/io");
        std::uint64_t value = 0;
        for (std::string name; counts >> name >> value;) {
            reads.calls += name == "syscr:" ? value : 0;
            reads.bytes += name == "rchar:" ? value : 0;
        }
        return reads;
    };
    const Reads before = so_far();
    work();
    const Reads after = so_far();
    return {after.calls - before.calls, after.bytes - before.bytes};
}

auto needs_read_counts() {
    return test::needs(
        "counts", [] { return fs::exists("/proc/thread-self/io"); },
        "this kernel does not count system calls");
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(restart, test::Run)

BOOST_AUTO_TEST_CASE(shares_tile_a_dataset_on_any_grid) {
    const auto tile = [](const Shape& grid, int place, int count) {
        return reader::share_of({8, 9, 10}, grid, {place, count});
    };
    BOOST_CHECK_EQUAL(tile({0, 0, 0}, 5, 8), (Box{{4, 0, 5}, {4, 5, 5}}));
    BOOST_CHECK_EQUAL(tile({1, 0}, 3, 4), (Box{{0, 7, 0}, {8, 2, 10}}));
    BOOST_CHECK_EQUAL(tile({2, 3}, 4, 6), (Box{{4, 3, 0}, {4, 3, 10}}));
    for (int count = 1; count <= 40; ++count) {
        Ints times(8 * 9 * 10);
        for (int place = 0; place < count; ++place) {
            for (const std::size_t at :
                 test::positions({8, 9, 10}, tile({0, 0, 0}, place, count))) {
                ++times[at];
            }
        }
        BOOST_CHECK(times == Ints(times.size(), 1));
    }

    const test::Stored stored = write(0, [&](Writer& step) {
        step.write("a", Ints(12), joined({1, 12}));
    });
    const Reader in = open(Access::read_only).read(0);
    BOOST_CHECK_EQUAL(in.share("a", {1, 0}), (Box{{0, 12 / ranks * rank}, {ranks, 12 / ranks}}));
    BOOST_CHECK_EQUAL(Series::open(series).read(0).share("a", {2, 2}).shape, (Shape{ranks, 12}));
    for (const Shape& grid : {Shape{5, 0}, Shape{ranks, 2}, Shape{1, 1, 0}, Shape{-1}}) {
        test::check_throws<UsageError>([&] { (void)in.share("a", grid); }, {"\"a\"", "grid"});
    }
}

BOOST_AUTO_TEST_CASE(one_rank_reads_the_metadata_and_the_others_only_data, *needs_read_counts()) {
    constexpr int datasets = 300;
    const auto name = [](int index) {
        return "g" + std::to_string(index % 7) + '/' + std::to_string(index);
    };
    auto out = open(Access::create, {.engine = Engine::direct});
    auto step = out.begin(0);
    for (int index = 0; index < datasets; ++index) {
        step.put(name(index), Ints(100, index), joined(),
                 {.chunks = index % 2 == 0 ? Chunks() : Chunks{100}});
        step.set_attribute(name(index), "index", index);
    }
    step.commit();

    std::optional<Reader> in;
    const Reads metadata = count_reads([&] {
        in = out.read(0);
        for (int index = 0; index < datasets; ++index) {
            BOOST_CHECK_EQUAL(in->attribute<int>(name(index), "index"), index);
            BOOST_CHECK(!in->blocks(name(index)).empty());
        }
        BOOST_CHECK_EQUAL(in->datasets().size(), datasets);
    });
    BOOST_CHECK_LE(metadata.calls, rank == 0 ? 12 : 5);
    const Reads data = count_reads([&] {
        for (int index = 0; index < datasets; ++index) {
            BOOST_CHECK(in->read<int>(name(index), in->share(name(index))) == Ints(100, index));
        }
    });
    // The seal makes it read whole extents, but each only a few times.
    BOOST_CHECK_LE(data.calls, datasets / 3);
    BOOST_CHECK_LE(data.bytes, 3 * datasets * 400 * ranks + 200);
}

BOOST_AUTO_TEST_CASE(a_rank_reads_only_its_part_of_a_large_chunk_index, *needs_read_counts()) {
    constexpr int chunks = 20000;
    for (const bool seal : {false, true}) {
        auto out = open(Access::create, {.engine = Engine::direct, .seal = seal});
        auto step = out.begin(0);
        const test::Spread spread{chunks / 2, chunks / 2, 0, 0};
        step.write("a", spread.rows(), joined(), {.chunks = Chunks{1}});
        step.commit();
        const Reads reads = count_reads([&] {
            const int first = 2000 * rank + 1000;
            BOOST_CHECK(out.read(0).read<int>("a", {{first}, {100}}) == numbers(100, first + 1));
        });
        // An entry takes 32 bytes. Under a seal, whole extents of 512 are read.
        BOOST_CHECK_LT(reads.bytes, (seal ? 5000 : 1500) * 32);
    }
}

BOOST_AUTO_TEST_CASE(scattered_chunks_are_listed_and_read_in_one_pass_over_the_index,
                     *needs_read_counts()) {
    constexpr int chunks = 20000;
    auto out = open(Access::create, {.engine = Engine::direct});
    auto step = out.begin(0);
    for (int index = rank; index < chunks; index += ranks) {
        step.put("a", Ints{index}, placed({1000 * chunks}, {1000 * index}, {1}),
                 {.chunks = Chunks{1}});
    }
    step.commit();
    const Reader in = out.read(0);
    Ints values;
    const Reads reads = count_reads([&] {
        for (const Box& box : in.blocks("a")) {
            values.push_back(in.read<int>("a", box).at(0));
        }
    });
    BOOST_CHECK(values == numbers(chunks, 0));
    BOOST_CHECK_LT(reads.calls, chunks + chunks / 10);
}

BOOST_AUTO_TEST_CASE(files_of_the_first_release_are_read_and_continued, *test::needs_data()) {
    int files = 0;
    for (const fs::path& original : fs::directory_iterator(test::data_directory() / "cistern-1")) {
        BOOST_TEST_INFO_SCOPE(original);
        ++files;
        const fs::path file = directory / original.filename();
        on_first_rank([&] {
            fs::copy_file(original, file);
            fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
        });
        const std::string stem = file.stem();
        const fs::path name = stem == "history" ? file : directory / stem.substr(0, stem.find('_'));
        ParallelDataCollector run(MPI_COMM_WORLD, name, Access::read_write,
                                  {.engine = Engine::direct, .checksum = true});
        const std::uint64_t id = run.latest().value();
        const Reader old = Series::open(original.parent_path() / name.filename()).read(id);

        // Each dataset gets its first element again; one that can grow, its first row once more.
        const auto bytes_of = [](const Reader& in, const std::string& path, const Shape& shape) {
            const DatasetInfo info = in.info(path);
            std::vector<std::byte> bytes(shape.elements() * info.type.size());
            in.read_bytes(path, {info.type, bytes.data(), shape.elements()},
                          shape.empty()
                              ? scalar()
                              : placed(info.shape, Shape::filled(shape.size(), 0), shape));
            return bytes;
        };
        auto step = run.begin(id);
        step.write("added", Ints{rank});
        for (const std::string& path : old.datasets()) {
            const DatasetInfo info = old.info(path);
            Shape part = Shape::filled(info.shape.size(), 1);
            if (rank == 0 && info.shape.elements() > 0) {
                std::copy(info.shape.begin() + (info.resizable ? 1 : part.size()), info.shape.end(),
                          part.begin() + (info.resizable ? 1 : part.size()));
                const std::vector<std::byte> bytes = bytes_of(old, path, part);
                step.put(path, copy(Buffer{info.type, bytes.data(), part.elements()}),
                         part.empty() ? scalar()
                         : info.resizable
                             ? joined(part)
                             : placed(info.shape, Shape::filled(part.size(), 0), part));
            }
        }
        step.commit();
        write_mark(run, id + 1);

        const Reader changed = run.read(id);
        for (const std::string& path : old.datasets()) {
            const DatasetInfo info = old.info(path);
            BOOST_CHECK_MESSAGE(
                bytes_of(changed, path, info.shape) == bytes_of(old, path, info.shape), path);
            BOOST_CHECK(!info.resizable || changed.info(path).shape[0] == info.shape[0] + 1);
            for (const std::string& key : old.attributes(path)) {
                BOOST_CHECK(changed.attribute<Value>(path, key) == old.attribute<Value>(path, key));
            }
        }
        test::check_equal(changed.read<int>("added"), numbers(ranks, 0));
        BOOST_CHECK_EQUAL(run.read(id + 1).read<int>("x").size(), ranks);
        test::check_with_h5py(file, "old = h5py.File('''" + original.native() + R"(''')
def compare(name, d):
    if isinstance(d, h5py.Dataset) and d.size and '32015' not in d._filters:
        assert f[name][tuple(map(slice, d.shape))].tobytes() == d[()].tobytes() or d.dtype.names, name
old.visititems(compare))");
    }
    BOOST_CHECK_EQUAL(files, 8);
}

BOOST_AUTO_TEST_SUITE_END()

#include "write/collector/harness.hpp"

#include <H5public.h>

#include <cstdlib>
#include <fstream>
#include <numeric>

namespace test {
namespace {

namespace fs = std::filesystem;
using namespace cistern;

/// Keeps files and scripts for support/judge.py, and runs it after the last case.
class Judge {
public:
    /// A new file name in the queue.
    static std::string next(const std::string& extension) {
        static int count = 0;
        return std::string(directory) + "/" + std::to_string(++count) + "." + extension;
    }

    static void setup() {
        if (rank() == 0) {
            fs::remove_all(directory);
            fs::create_directory(directory);
        }
    }

    static void teardown() {
        if (rank() == 0) {
            judge("stock", python());
            judge("plugins", conda_python());
        }
    }

private:
    static constexpr const char* directory = "judged";

    static void judge(const std::string& kind, const std::string& interpreter) {
        const auto is_of_kind = [&](const fs::path& path) {
            return path.extension() == "." + kind;
        };
        if (std::none_of(fs::directory_iterator(directory), {}, is_of_kind)) {
            return;
        }
        BOOST_CHECK_EQUAL(run({interpreter, "-B", JUDGE_SCRIPT, directory, kind}), 0);
    }
};

BOOST_TEST_GLOBAL_FIXTURE(Judge);

}  // namespace

Ints numbers(std::size_t count, int first) {
    Ints values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

std::vector<std::size_t> positions(const Shape& whole, const Box& box, const Shape& stride) {
    std::vector<std::size_t> result{0};
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
        const std::size_t extent = box.shape[axis];
        const std::size_t step = stride.empty() ? 1 : stride[axis];
        std::vector<std::size_t> longer(result.size() * extent);
        std::size_t* next = longer.data();
        for (const std::size_t outer : result) {
            const std::size_t start = outer * whole[axis] + box.offset[axis];
            for (std::size_t i = 0; i < extent; ++i) {
                *next++ = start + i * step;
            }
        }
        result = std::move(longer);
    }
    return result;
}

Ints numbers_in(const Shape& whole, const Box& box, int first) {
    Ints values;
    for (const std::size_t position : positions(whole, box)) {
        values.push_back(first + static_cast<int>(position));
    }
    return values;
}

Spread::Spread(std::initializer_list<int> counts)
    : before(std::accumulate(counts.begin(), counts.begin() + rank(), 0)),
      mine(counts.begin()[rank()]),
      total(std::accumulate(counts.begin(), counts.begin() + size(), 0)) {}

Ints Spread::rows(int width, int first) const {
    return numbers(static_cast<std::size_t>(mine) * width, first + before * width);
}

Tile::Tile(const Shape& whole) : box{whole, whole} {
    std::vector<int> extents(std::min<std::size_t>(whole.size(), 8));  // MPICH takes few axes.
    MPI_Dims_create(size(), static_cast<int>(extents.size()), extents.data());
    extents.resize(whole.size(), 1);
    std::ranges::reverse(extents);  // The fastest axis is cut most.
    grid = extents;
    std::uint64_t rest = rank();
    for (std::size_t axis = whole.size(); axis-- > 0; rest /= grid[axis]) {
        const auto line = [&](std::uint64_t k) {
            return whole[axis] * k * (k + 3) / (grid[axis] * (grid[axis] + 3));
        };
        box.offset[axis] = line(rest % grid[axis]);
        box.shape[axis] = line(rest % grid[axis] + 1) - box.offset[axis];
    }
}

Engine engine_under_test() {
    const char* const name = std::getenv("CISTERN_TEST_ENGINE");
    return name != nullptr && std::string_view(name) == "mpio" ? Engine::mpio : Engine::direct;
}

bool has_filters(Engine engine) { return H5_VERSION_GE(1, 14, 0) || engine == Engine::direct; }

Compression gzip_or_none() { return has_filters() ? Compression::gzip() : Compression::none(); }

Decorator needs_filters() {
    return only_if([] { return has_filters(); });
}

Stored::Stored(const fs::path& series, std::uint64_t id)
    : reader_(Series::open(series).read(id)), id_(id) {
    if (rank() == 0) {
        copy_ = Judge::next("h5");
        fs::copy_file(Series::open(series).file(id), copy_);
    }
}

void Stored::has(const std::string& name, const Value& expected) const {
    BOOST_TEST_CONTEXT("dataset " << name) {
        if (!reader_.contains(name)) {
            BOOST_ERROR("it is missing");
            return;
        }
        const DatasetInfo info = reader_.info(name);
        BOOST_CHECK_EQUAL(info.type, expected.type);
        BOOST_CHECK_EQUAL(info.shape, expected.shape);
        std::vector<std::byte> bytes(info.shape.elements() * info.type.size());
        reader_.read_bytes(name, {info.type, bytes.data(), info.shape.elements()}, joined());
        BOOST_CHECK(bytes == expected.bytes);

        if (rank() == 0) {
            const std::string file = Judge::next("raw");
            std::ofstream(file).write(reinterpret_cast<const char*>(expected.bytes.data()),
                                      std::ssize(expected.bytes));
            h5py("holds(it['" + name + "'], tuple(" + to_string(expected.shape) + "), '" +
                     expected.type.name() + "', '" + file + "')",
                 std::ranges::any_of(info.filters, [](auto& filter) { return filter.id > 255; }));
        }
    }
}

void Stored::has(const std::string& name, const Shape& shape, const Ints& expected) const {
    Value value = to_value(expected);
    value.shape = shape;
    has(name, value);
}

void Stored::has(const std::string& name, const Ints& expected) const {
    has(name, to_value(expected));
}

void Stored::has_only(const Names& datasets) const {
    const Names found = reader_.datasets();
    BOOST_CHECK_EQUAL_COLLECTIONS(found.begin(), found.end(), datasets.begin(), datasets.end());
}

void Stored::h5py(const std::string& script, bool needs_plugins) const {
    if (rank() == 0) {
        std::ofstream(Judge::next(needs_plugins ? "plugins" : "stock"))
            << boost::unit_test::framework::current_test_case().full_name() << '\n'
            << copy_ << '\n'
            << id_ << '\n'
            << script << '\n';
    }
}

ParallelDataCollector Run::open(Access access, const Options& options) const {
    return {MPI_COMM_WORLD, series, access, options};
}

Stored Run::write(std::uint64_t id, const Work& work, Access access, const Options& options) const {
    ParallelDataCollector out = open(access, options);
    Writer step = out.begin(id);
    work(step);
    step.commit();
    out.close();
    return {series, id};
}

void Run::write_mark(ParallelDataCollector& out, std::uint64_t id) {
    Writer step = out.begin(id);
    step.write("x", Ids{id});
    step.commit();
}

void Run::check_mark(std::uint64_t id) const {
    BOOST_CHECK(Series::open(series).read(id).read<std::uint64_t>("x") == Ids(ranks, id));
}

Names Run::files() const {
    barrier();
    Names names;
    for (const auto& entry : fs::directory_iterator(directory)) {
        names.push_back(entry.path().filename());
    }
    barrier();
    std::ranges::sort(names);
    return names;
}

void Run::on_first_rank(const std::function<void()>& work) {
    barrier();
    if (test::rank() == 0) {
        BOOST_CHECK_NO_THROW(work());
    }
    barrier();
}

}  // namespace test

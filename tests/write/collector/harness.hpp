/// \file
/// What the collector's tests share: a series in scratch space, numbered data, and a judge.
#pragma once

#include "support/support.hpp"

#include <cistern/cistern.hpp>

namespace test {

using Ints = std::vector<std::int32_t>;
using Names = std::vector<std::string>;
using Ids = std::vector<std::uint64_t>;

/// `count` numbers from `first` on.
Ints numbers(std::size_t count, int first = 1);

/// The C-order positions, in an array of shape `whole`, of the elements of `box`.
std::vector<std::size_t> positions(const cistern::Shape& whole, const cistern::Box& box,
                                   const cistern::Shape& stride = {});

/// A part of the array of shape `whole` that holds the numbers from `first` on.
Ints numbers_in(const cistern::Shape& whole, const cistern::Box& box, int first = 1);

/// Consecutive ranges, one for each of the first `test::size()` counts.
struct Spread {
    Spread(std::initializer_list<int> counts);

    /// This rank's part of `total` rows of `width` numbers.
    [[nodiscard]] Ints rows(int width = 1, int first = 1) const;

    int before = 0;
    int mine = 0;
    int total = 0;
};

/// This rank's tile, on the squarest process grid, of an array that is cut unevenly.
struct Tile {
    explicit Tile(const cistern::Shape& whole);

    cistern::Shape grid;
    cistern::Box box;
};

/// What `CISTERN_OPTIONS` selects for this run.
cistern::Engine engine_under_test();

/// Whether an engine compresses and adds checksums: with an old HDF5, `mpio` refuses to.
bool has_filters(cistern::Engine engine = engine_under_test());

/// gzip, or no compression where the engine has no filters.
cistern::Compression gzip_or_none();

Decorator needs_filters();

/// A committed iteration. Checks run through a `Reader` at once, and through h5py on a copy of the
/// file when the program ends, so that Python starts only once.
class Stored {
public:
    Stored(const std::filesystem::path& series, std::uint64_t id);

    void has(const std::string& name, const cistern::Value& expected) const;
    void has(const std::string& name, const cistern::Shape& shape, const Ints& expected) const;
    void has(const std::string& name, const Ints& expected) const;
    void has_only(const Names& datasets) const;

    /// Queues a script, which also sees the iteration's group `it`.
    void h5py(const std::string& script, bool needs_plugins = false) const;

    const cistern::Reader* operator->() const { return &reader_; }

private:
    cistern::Reader reader_;
    std::uint64_t id_;
    std::string copy_;
};

/// The fixture: a series `sim` in an empty directory.
struct Run {
    using Work = std::function<void(cistern::Writer&)>;

    [[nodiscard]] cistern::ParallelDataCollector open(
        cistern::Access access = cistern::Access::create,
        const cistern::Options& options = {}) const;

    /// Collective. Commits iteration `id` through a collector of its own.
    Stored write(std::uint64_t id, const Work& work,
                 cistern::Access access = cistern::Access::create,
                 const cistern::Options& options = {}) const;

    /// Collective. Commits an iteration whose `x` has `id` once for each rank, and checks for it.
    static void write_mark(cistern::ParallelDataCollector& out, std::uint64_t id);
    void check_mark(std::uint64_t id) const;

    /// Collective. All names in the directory, sorted.
    [[nodiscard]] Names files() const;

    /// Collective. Rank 0 does `work` while the others wait.
    static void on_first_rank(const std::function<void()>& work);

    std::filesystem::path directory = scratch();
    std::filesystem::path series = directory / "sim";
    int rank = test::rank();
    int ranks = test::size();
    bool is_last = rank == ranks - 1;
};

/// A communicator of the ranks that give the same `colour`, in the order of their `key`.
class Group {
public:
    explicit Group(int colour, int key = 0) { MPI_Comm_split(MPI_COMM_WORLD, colour, key, &comm_); }
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group() { MPI_Comm_free(&comm_); }

    operator MPI_Comm() const { return comm_; }  // NOLINT(*-explicit-*)

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace test

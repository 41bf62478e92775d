/// \file
/// Settings. Every field is optional, so that "unset" differs from "set to the default".
#pragma once

#include <cistern/dataset_options.hpp>
#include <cistern/engine.hpp>

#include <mpi.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cistern {

/// What `begin` does with an iteration that exists. All but `read_only` create a missing one.
enum class Access : std::uint8_t {
    create,      ///< Replaces it, at commit.
    append,      ///< Keeps its contents; a name written again is replaced.
    read_write,  ///< Keeps its contents; blocks go into, or extend, the existing datasets.
    read_only,   ///< `begin` throws.
};

/// Which ranks share a file for the large datasets of an iteration: `"none"`, `"node"`, or a number
/// of files. The iteration's own file then shows those datasets as virtual ones.
struct Subfiles {
    enum class Mode : std::uint8_t { none, node, count };

    Subfiles() = default;
    /// \throws UsageError for any word but those two.
    Subfiles(std::string_view word);                                         // NOLINT(*-explicit-*)
    Subfiles(const char* word) : Subfiles(std::string_view(word)) {}         // NOLINT(*-explicit-*)
    Subfiles(const std::string& word) : Subfiles(std::string_view(word)) {}  // NOLINT(*-explicit-*)
    /// At least 1. More than there are ranks gives a file for each rank.
    template <std::integral Count>
        requires(!std::same_as<Count, bool>)
    Subfiles(Count files)  // NOLINT(*-explicit-*)
        : mode(Mode::count), count(static_cast<std::int64_t>(files)) {}

    friend bool operator==(const Subfiles&, const Subfiles&) = default;

    Mode mode = Mode::none;
    std::int64_t count = 0;
};

/// Settings for the datasets whose full name matches a shell pattern, such as `fields/*`.
struct DatasetRule {
    std::string pattern;
    DatasetOptions options = {};

    friend bool operator==(const DatasetRule&, const DatasetRule&) = default;
};

/// Settings of a `CheckpointClock`. Those of rank 0 count, on top of its `CISTERN_OPTIONS`.
struct ClockOptions {
    using Seconds = std::chrono::duration<double>;

    /// The time from the end of one checkpoint to the start of the next.
    std::optional<Seconds> every = {};
    /// The time that the job has, from when the clock is made. Default: until
    /// `SLURM_JOB_END_TIME`, or no limit.
    std::optional<Seconds> wall_time = {};
    /// Each of these, on any rank, asks for a last checkpoint.
    std::vector<int> signals = {};
    /// The part of the run time that checkpoints may take, above 0 and below 1. It lengthens
    /// `every` as needed; without `every`, checkpoints come as often as it allows.
    std::optional<double> share = {};
    /// A file whose presence asks for a last checkpoint. It is left in place.
    std::optional<std::string> stop_file = {};
    /// The time that should be left after the last checkpoint. Default: a twentieth of the job's
    /// time, but at most 5 minutes.
    std::optional<Seconds> margin = {};

    friend bool operator==(const ClockOptions&, const ClockOptions&) = default;
};

/// Settings of a collector. Those of rank 0 count, on top of its `CISTERN_OPTIONS`; only `info`
/// is each rank's own.
struct Options {
    std::optional<Engine> engine = {};            ///< Default: `automatic`.
    std::optional<Compression> compression = {};  ///< Default: none.
    std::optional<bool> checksum = {};            ///< Fletcher-32, for other readers. Default: no.
    /// Sync data and directory before a commit returns, to survive a lost node. Default: unless the
    /// commit only adds a new file to a local disk.
    std::optional<bool> durable = {};
    /// After a commit, delete all but this many iterations up to it. Implies `durable`.
    std::optional<std::size_t> keep_last = {};
    std::optional<std::size_t> max_open_files = {};  ///< At least 1. Default: 64.
    std::optional<MPI_Info> info = {};               ///< Hints for MPI-IO; copied.
    std::optional<Chunks> chunks = {};               ///< Default: `automatic`.
    /// Whether `mpio` transfers collectively. Default: only on NFS, which needs it.
    std::optional<bool> collective = {};
    /// The most that `commit_async` leaves in flight on a rank; beyond it, the call is a plain
    /// commit. Default: 4 GiB.
    std::optional<std::uint64_t> max_async_bytes = {};
    /// For each setting of a dataset, the first matching rule that has it counts.
    std::vector<DatasetRule> datasets = {};
    /// `keep_last` spares the iterations whose number is a multiple of this.
    std::optional<std::uint64_t> keep_every = {};
    /// For a `CheckpointClock`, so that one file holds all settings. A collector does not use it.
    ClockOptions clock = {};
    /// No stripe of this size is written by two nodes. Default: the file system's own.
    std::optional<std::uint64_t> stripe_bytes = {};
    /// How many ranks of a node write to the file; the others send them their bytes. Default: all
    /// on a local disk, else 8.
    std::optional<std::size_t> writers_per_node = {};
    /// Needs the `direct` engine, and a file for each iteration. Default: `"none"`.
    std::optional<Subfiles> subfiles = {};
    /// The most threads that one read of a rank uses, or its compression. Default: the rank's
    /// share of its node's cores, but 1 at `MPI_THREAD_SINGLE`.
    std::optional<std::size_t> threads = {};
    /// Digests of all bytes of each file, so that damage is an error and never a value. Default:
    /// yes.
    std::optional<bool> seal = {};

    /// Local. Reads JSON or TOML, or the file named after an `@`. An unknown key is a warning.
    /// \throws UsageError for bad syntax or a bad value, NotFoundError or IoError for the file.
    [[nodiscard]] static Options parse(std::string_view text);
};

}  // namespace cistern

/// \file
/// From a path on the command line to files and iterations.
#pragma once

#include "commands.hpp"

#include <cistern/series.hpp>

#include <functional>
#include <initializer_list>
#include <map>

namespace cistern::program {

using Iteration = std::optional<std::uint64_t>;

/// For all files that are opened from now on.
void stop_checking_seals() noexcept;

/// One iteration, or the whole of a file that has none.
struct Snapshot {
    std::filesystem::path file;
    Iteration iteration = {};
    std::optional<Series> series = {};  ///< Set if `iteration` is.

    [[nodiscard]] Reader open() const;
    /// A name's path from the root of the file.
    [[nodiscard]] std::string absolute(std::string_view name) const;
};

/// Why the snapshot does not open; empty if it does.
[[nodiscard]] std::string failure_to_open(const Snapshot& snapshot);

/// Calls `work` with the index of each snapshot. One for which it throws an `Error` is skipped with
/// a warning, and makes the status negative. If that happens to all, the last error is thrown.
Status for_each_readable(const std::vector<Snapshot>& snapshots,
                         const std::function<void(std::size_t)>& work);

/// A series with a file per iteration, or one file with any number of iterations.
class Run {
public:
    [[nodiscard]] static Run of_file(const std::filesystem::path& file);
    [[nodiscard]] static Run of_series(const std::filesystem::path& name);

    [[nodiscard]] const std::filesystem::path& name() const noexcept { return name_; }
    [[nodiscard]] bool is_file() const noexcept { return is_file_; }
    /// Nothing for a file whose name no series can have.
    [[nodiscard]] const std::optional<Series>& series() const noexcept { return series_; }

    [[nodiscard]] std::vector<std::uint64_t> iterations() const;

    void warn_of_two_runs() const;

    /// All of them, in order; at least one. Warns if they are of two runs.
    [[nodiscard]] std::vector<Snapshot> snapshots() const;
    /// One of the `iterations`.
    [[nodiscard]] Snapshot at(std::uint64_t id) const { return {series_->file(id), id, series_}; }
    /// The given iteration, or else the newest snapshot that opens. \throws NotFoundError
    [[nodiscard]] Snapshot select(Iteration iteration) const;
    /// The newest iteration in which `fault_of` finds no fault. Each later one gets a warning.
    /// \throws FormatError if there is none.
    [[nodiscard]] Snapshot newest(
        const std::function<std::string(const Snapshot&)>& fault_of) const;

private:
    Run(std::filesystem::path name, bool is_file, std::optional<Series> series)
        : name_(std::move(name)), is_file_(is_file), series_(std::move(series)) {}

    std::filesystem::path name_;
    bool is_file_;
    std::optional<Series> series_;
};

struct Found {
    std::vector<Run> runs;
    std::vector<std::filesystem::path> leftovers;
};

/// The file or series of this name, or all in this directory. There may be nothing.
[[nodiscard]] Found look_at(const std::filesystem::path& path);

/// \throws NotFoundError if there is nothing.
[[nodiscard]] Found find_all(const std::filesystem::path& path);

/// \throws NotFoundError if there is none, UsageError if there are several.
[[nodiscard]] Run find_run(const std::filesystem::path& path);

/// Each file once, with the iteration that its name promises, if any. With an `iteration`, only
/// the files that hold it. \throws NotFoundError
[[nodiscard]] std::vector<Snapshot> find_files(const std::vector<std::string>& paths,
                                               Iteration iteration);

/// The files that a restart found damaged, and renamed as in `sim_20.h5.damaged`.
[[nodiscard]] std::vector<std::filesystem::path> set_aside_files(const Run& run);

/// The files of a series' histories, by their names.
[[nodiscard]] std::map<std::string, std::filesystem::path> histories_of(const Run& run);

/// Guards the data against a mistyped `-o`. \throws UsageError
void require_extension(const std::filesystem::path& output,
                       std::initializer_list<std::string_view> extensions);

}  // namespace cistern::program

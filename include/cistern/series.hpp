/// \file
/// A series of iterations, for programs without MPI.
#pragma once

#include <cistern/reader.hpp>

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

namespace cistern {

/// Lists and opens committed iterations. Every member is local, and looks at the disk afresh.
/// Any number of threads may use it at once.
class Series {
public:
    /// `name` is a base, a pattern or one file, as for `ParallelDataCollector`. The series need
    /// not exist yet. One read uses at most `threads` threads; with 0, this process's share of the
    /// cores. \throws UsageError for a malformed pattern.
    [[nodiscard]] static Series open(const std::filesystem::path& name, std::size_t threads = 0,
                                     Checking checking = Checking::on);

    /// The committed iterations, ascending. None if the series has no file yet.
    [[nodiscard]] std::vector<std::uint64_t> iterations() const;
    [[nodiscard]] std::optional<std::uint64_t> latest() const;

    /// Follows a running job: the first iteration above `after` (without it, the first of all),
    /// or nothing if none is committed within `timeout`.
    [[nodiscard]] std::optional<std::uint64_t> wait_for_next(
        std::optional<std::uint64_t> after, std::chrono::duration<double> timeout) const;

    /// If a job has written below the highest iteration since that was written, gives a warning
    /// that says how to choose between the two runs. It opens every iteration.
    void warn_of_two_runs() const;

    /// \throws NotFoundError, FormatError, IoError
    [[nodiscard]] Reader read(std::uint64_t id) const;

    /// The file that holds, or would hold, an iteration.
    [[nodiscard]] std::filesystem::path file(std::uint64_t id) const;

    /// Temporary files and subfiles that killed jobs left behind, but not those of a running job.
    /// Where locks do not reach other nodes, a job counts as running for a day after its last
    /// write.
    [[nodiscard]] std::vector<std::filesystem::path> leftovers() const;

    /// Deletes an iteration. \throws NotFoundError, IoError
    void remove(std::uint64_t id) const;

    /// If a job was killed while it changed the one file, restores the last commit, so that other
    /// programs can read the file. Returns whether that was needed. Cistern itself needs no such
    /// call. \throws IoError, also while a job is writing the file.
    bool recover() const;  // NOLINT(*-nodiscard)

private:
    struct State;
    explicit Series(std::shared_ptr<const State> state) noexcept;

    std::shared_ptr<const State> state_;
};

}  // namespace cistern

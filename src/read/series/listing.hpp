/// \file
/// The iterations of a series on disk. Everything here is local.
#pragma once

#include "read/series/pattern.hpp"

#include <atomic>
#include <chrono>
#include <optional>
#include <set>
#include <vector>

namespace cistern::series {

/// Any thread may use it.
class Listing {
public:
    /// \throws UsageError for a malformed name.
    explicit Listing(const std::filesystem::path& name) : Listing(Pattern(name)) {}
    explicit Listing(Pattern pattern) : pattern_(std::move(pattern)) {}

    [[nodiscard]] const Pattern& pattern() const noexcept { return pattern_; }

    /// The committed iterations, ascending; none if the directory or the one file is missing.
    [[nodiscard]] std::vector<std::uint64_t> iterations() const;
    /// The number of files, of whichever series, that the last such listing has met.
    [[nodiscard]] std::size_t files_listed() const noexcept { return files_listed_; }

    /// The file that holds an iteration, or else the one that would.
    [[nodiscard]] std::filesystem::path file(std::uint64_t id) const;
    /// Its proper name. `file` differs if a kill has left only a backup; see `backup_name`.
    [[nodiscard]] std::filesystem::path target(std::uint64_t id) const;
    /// The names that an iteration's file may have. A new one gets the last.
    [[nodiscard]] std::vector<std::filesystem::path> candidates(std::uint64_t id) const;

    /// The first iteration above `after`, as soon as there is one, but within `timeout`.
    [[nodiscard]] std::optional<std::uint64_t> wait_for_next(
        std::optional<std::uint64_t> after, std::chrono::duration<double> timeout) const;

    /// Hidden files whose job has ended, and subfiles that belong to no iteration.
    [[nodiscard]] std::vector<std::filesystem::path> leftovers() const;

private:
    [[nodiscard]] std::set<std::size_t> widths() const;

    Pattern pattern_;
    /// The paddings that the last listing met; empty until one has found a file.
    mutable std::set<std::size_t> widths_;
    mutable std::atomic<std::size_t> files_listed_ = 0;
};

}  // namespace cistern::series

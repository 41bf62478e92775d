/// \file
/// The iterations of a series on disk. Everything here is local.
#pragma once

#include "read/series/pattern.hpp"
#include "write/series/ledger.hpp"

#include <chrono>
#include <optional>
#include <set>
#include <vector>

namespace cistern::series {

class Catalog {
public:
    /// \throws UsageError for a malformed name.
    explicit Catalog(const std::filesystem::path& name) : Catalog(Pattern(name)) {}
    explicit Catalog(Pattern pattern) : pattern_(std::move(pattern)), ledger_(*this) {}

    [[nodiscard]] const Pattern& pattern() const noexcept { return pattern_; }
    [[nodiscard]] Ledger& ledger() const noexcept { return ledger_; }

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

    /// Undoes what a killed job has left half done: a change to the one file, or the replacing of a
    /// file. Returns whether there was any. `insist` is as for `series::recover`.
    bool recover(bool insist = false) const;  // NOLINT(*-nodiscard)
    /// Only the second of these.
    bool restore_names() const;  // NOLINT(*-nodiscard)

    /// Hidden files whose job has ended, and subfiles that belong to no iteration.
    [[nodiscard]] std::vector<std::filesystem::path> leftovers() const;

private:
    Pattern pattern_;
    /// The paddings that the last listing met; empty until one has found a file.
    mutable std::set<std::size_t> widths_;
    mutable std::size_t files_listed_ = 0;
    mutable Ledger ledger_;
};

}  // namespace cistern::series

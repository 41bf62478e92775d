/// \file
/// Telling a history's file from others, and reading one while its job adds rows.
#pragma once

#include "format/seal/checked_source.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

namespace cistern::reader {

class Source;

/// The attribute that marks the root group of a history.
inline constexpr const char* history_attribute = "cisternHistory";
/// The dataset that numbers its rows, and is the scale of all columns.
inline constexpr const char* history_axis = "iteration";

/// How many rows the file has; nothing if it is no history.
[[nodiscard]] std::optional<std::uint64_t> history_rows(const Source& source);

/// False also for a file that cannot be read.
[[nodiscard]] bool is_history(const std::filesystem::path& file);

/// A job changes a history in place only by adding to it. So every later version of the same file
/// has the rows that a `Reader` found, and the `Reader` can go on with those. Any thread may use
/// it.
class Follower {
public:
    explicit Follower(std::uint64_t rows) noexcept : rows_(rows) {}

    /// That there were at first.
    [[nodiscard]] std::uint64_t rows() const noexcept { return rows_; }

    /// Null until `catch_up` has found one.
    [[nodiscard]] std::shared_ptr<const Source> later_version() const;

    /// After a `ChangedError` in `first` or a later version. Returns whether another try may help.
    [[nodiscard]] bool catch_up(const Source& first) const;

private:
    std::uint64_t rows_;
    mutable std::shared_ptr<const Source> later_;
};

/// Opens any file, with names relative to `/`. A history gets its `Follower`.
[[nodiscard]] std::shared_ptr<const Source> open_whole_file(
    const std::filesystem::path& path, std::size_t threads,
    seal::Trust trust = seal::Trust::nothing);

}  // namespace cistern::reader

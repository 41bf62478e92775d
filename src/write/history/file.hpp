/// \file
/// Changing a history's file so that a kill, or a reader, finds all of a write's rows or none.
///
/// | The write | Goes to |
/// |---|---|
/// | Leaves none of the old rows | A new file |
/// | Replaces some, or finds a small file | A copy, which then takes the name |
/// | Only adds to a large file | The file itself, under its journal |
///
/// With a copy, readers of any kind keep the version that they have opened, and never meet a file
/// that is barred. In place, the cost does not grow with the file. And since rows are never
/// replaced in place, a `Reader` can go on with those that it has seen; see `read/history.hpp`.
///
/// Nothing is remembered from one write to the next, so others may change the file between them.
/// A file whose damage is in the way is set aside, with a warning.
#pragma once

#include "write/history/rows.hpp"

#include <filesystem>

namespace cistern::history {

/// The first two are the options `durable` and `seal`.
struct FileOptions {
    bool durable = true;
    bool seals = true;
    /// openPMD-viewer opens every file in a directory, and stops at one without the group `/data`.
    bool has_data_group = false;
};

/// Creates the file if it is missing, and clears up after a job that was killed while it wrote.
/// \throws UsageError if it is no history.
void prepare_file(const std::filesystem::path& path, FileOptions options);

/// Replaces the stored rows from the first of `rows` on.
void write_rows(const std::filesystem::path& path, const Rows& rows, FileOptions options);

}  // namespace cistern::history

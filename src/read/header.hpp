/// \file
/// The layout of libSplash's format 4.0: `/header`, and an iteration's group under `/data`.
#pragma once

#include "read/file.hpp"

namespace cistern::reader {

/// The iterations in a file, ascending. Children of `/data` that are not numbers are skipped.
[[nodiscard]] std::vector<std::uint64_t> iterations_in(const File& file);

/// The path of an iteration's group, whose name others may have padded with zeros.
[[nodiscard]] std::optional<std::string> find_iteration(const File& file, std::uint64_t id);

/// Nothing unless the file has that group.
[[nodiscard]] std::optional<decode::Object> header_of(const File& file);

/// \throws UnsupportedError if the header states a newer `cisternFormat` or `splashFormat` than
/// this release knows. A file without a header passes.
void check_format(const File& file);

/// The names of a file's subfiles as they are stored; none for a file without that list.
[[nodiscard]] std::vector<std::string> subfile_names(const File& file);

}  // namespace cistern::reader

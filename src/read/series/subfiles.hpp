/// \file
/// The subfiles of an iteration on disk: `<target>.<token>.<number>.sub`, beside its file.
///
/// The token is that of the iteration's temporary file, so each attempt to write an iteration has
/// names of its own. Subfiles are never renamed. They count from the moment at which a file that
/// lists them has its name.
#pragma once

#include "read/series/pattern.hpp"

#include <cistern/reader.hpp>

#include <vector>

namespace cistern::series {

/// `stem` is `<target>.<token>`.
[[nodiscard]] std::filesystem::path subfile_name(std::filesystem::path stem, std::size_t number);

[[nodiscard]] bool is_subfile_name(const std::filesystem::path& name);

/// The subfiles that a file lists, whether they are there or not.
/// \throws as `Reader::open_file` does.
[[nodiscard]] std::vector<std::filesystem::path> subfiles_of(const std::filesystem::path& file);
/// The same for the `file` that `reader` has open.
[[nodiscard]] std::vector<std::filesystem::path> subfiles_of(const std::filesystem::path& file,
                                                             const Reader& reader);

/// The same, but none for a file that is missing, and nothing for one that does not open.
[[nodiscard]] std::optional<std::vector<std::filesystem::path>> subfiles_if_known(
    const std::filesystem::path& file);

/// Those that are to be removed with the file. A copy under another name and a symbolic link have
/// none, since the original still needs them. Nor has a file that does not open.
[[nodiscard]] std::vector<std::filesystem::path> own_subfiles(const std::filesystem::path& file);

/// \throws FormatError, which names it, if a subfile of this file is missing.
void check_subfiles_exist(const std::filesystem::path& file);

/// The same, given its list.
void check_subfiles_exist(const std::filesystem::path& file,
                          const std::vector<std::filesystem::path>& subfiles);

/// As `Reader::info`, but a dataset that lies in subfiles has the filters and the stored bytes of
/// its parts there.
[[nodiscard]] DatasetInfo info_with_subfiles(const Reader& reader, std::string_view name);

/// The subfiles of a series that no running job is writing, and that no file beside them lists.
[[nodiscard]] std::vector<std::filesystem::path> orphaned_subfiles(const Pattern& pattern);

}  // namespace cistern::series

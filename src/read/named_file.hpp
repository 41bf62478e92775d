/// \file
/// The one rule for finding a file that another file names.
#pragma once

#include <filesystem>
#include <optional>

namespace cistern::reader {

/// For an external link, or a mapping of a virtual dataset. An absolute `name` counts if it exists,
/// and is otherwise cut down to its last part. A relative one is looked for
/// 1. in the directories of `HDF5_VDS_PREFIX` and `HDF5_EXT_PREFIX`;
/// 2. beside `parent`, the file that names it. If that is a symbolic link, first beside the file
///    behind it, where it was written, and then beside the link.
///
/// Unlike HDF5, it never looks in the working directory, which may be that of another run.
[[nodiscard]] std::optional<std::filesystem::path> find_named_file(
    const std::filesystem::path& name, const std::filesystem::path& parent);

/// The same for a dataset's raw file, with `HDF5_EXTFILE_PREFIX`. Its last resort is the working
/// directory, since that is where HDF5 puts such a file.
[[nodiscard]] std::optional<std::filesystem::path> find_raw_file(
    const std::filesystem::path& name, const std::filesystem::path& parent);

}  // namespace cistern::reader

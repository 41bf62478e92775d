/// \file
/// The one rule for finding a file that another file names, in an external link or in a mapping of
/// a virtual dataset.
#pragma once

#include <filesystem>
#include <optional>

namespace cistern::h5 {

/// An absolute `name` counts if it exists, and is otherwise cut down to its last part. A relative
/// one is looked for
/// 1. in the directories of `HDF5_VDS_PREFIX` and `HDF5_EXT_PREFIX`;
/// 2. beside `parent`, the file that names it. If that is a symbolic link, first beside the file
///    behind it, where it was written, and then beside the link.
///
/// Unlike HDF5, it never looks in the working directory, which may be that of another run.
[[nodiscard]] std::optional<std::filesystem::path> find_named_file(
    const std::filesystem::path& name, const std::filesystem::path& parent);

}  // namespace cistern::h5

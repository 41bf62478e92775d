/// \file
/// Finding the objects of a file, whatever links lead to them.
#pragma once

#include "base/path.hpp"
#include "hdf5/handle.hpp"

#include <vector>

namespace cistern::reader {

/// What `path` leads to; `H5O_TYPE_UNKNOWN` if it is missing or a link on it leads nowhere.
[[nodiscard]] H5O_type_t kind_of(hid_t root, const std::string& path);

/// Whether `root` is that of a file, or an iteration.
[[nodiscard]] inline PathStart path_start(hid_t root) noexcept {
    return H5Iget_name(root, nullptr, 0) == 1 ? PathStart::file : PathStart::iteration;
}

/// Where a soft or an external link points, in words.
[[nodiscard]] std::string destination(hid_t root, const std::string& path, const H5L_info_t& link);

/// The paths of all objects of one kind below `root`, sorted. An object is listed under each link
/// to it, but a group is entered only once, and only through a hard link.
[[nodiscard]] std::vector<std::string> list(hid_t root, H5O_type_t kind);

/// \throws NotFoundError, which names a link that leads nowhere; FormatError
[[nodiscard]] h5::Dataset open_dataset(hid_t root, const std::string& path);

/// \throws NotFoundError likewise, unless there is a dataset or a group at `path`.
void expect_object(hid_t root, const std::string& path);

/// HDF5's name for a normal path.
[[nodiscard]] inline const char* location(const std::string& path) noexcept {
    return path.empty() ? "." : path.c_str();
}

}  // namespace cistern::reader

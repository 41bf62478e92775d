/// \file
/// Opening files, and finding objects in them.
#pragma once

#include "format/seal/checked_source.hpp"
#include "hdf5/handle.hpp"

#include <filesystem>
#include <vector>

namespace cistern::h5 {

/// Opens a file with `driver_access`, so without locks or MPI.
/// \throws NotFoundError; IoError, also for a file that its writer has not closed; ChangedError;
/// FormatError, which names the file and tells an empty, a foreign and a truncated one apart.
[[nodiscard]] File open_for_reading(const std::filesystem::path& path,
                                    seal::Trust trust = seal::Trust::nothing);

/// The same, but the file may be changed. The changes stay in its `Image`.
[[nodiscard]] File open_for_editing(const std::filesystem::path& path);

/// Makes new files readable by HDF5 1.8 and later, with attributes of any size. A file in a newer
/// format may be changed too, and stays in that format.
void set_format_bounds(hid_t file_access);

/// Overrides `HDF5_VOL_CONNECTOR`: only HDF5's native connector uses the driver that is asked for.
void use_native_connector(hid_t file_access);

/// The object behind a link that exists. It is not open if a soft or external link leads nowhere.
[[nodiscard]] Object follow_link(hid_t location, const std::string& path);

/// Whether every link on `path` exists. The last one may lead nowhere.
[[nodiscard]] bool has_link(hid_t location, const std::string& path);

/// Whether `path` leads to a group.
[[nodiscard]] bool has_group(hid_t location, const std::string& path);

/// The names of a group's links, in byte order.
[[nodiscard]] std::vector<std::string> link_names(hid_t location, const std::string& group);

}  // namespace cistern::h5

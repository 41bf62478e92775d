/// \file
/// Giving objects names, and taking them away. On an MPI-IO file, changes are collective.
#pragma once

#include "hdf5/handle.hpp"

#include <vector>

namespace cistern::h5 {

/// \throws NotFoundError, which calls the object `what`, unless `has_link`.
void expect_link(hid_t file, const std::string& path, std::string_view what);

/// \throws UsageError if `path` is a soft or external link. A change that followed it would reach
/// another iteration or another file.
void refuse_link(hid_t file, const std::string& path);

/// The first soft or external link on `path`; empty if there is none.
[[nodiscard]] std::string first_link_on(hid_t group, const std::string& path);

/// As `refuse_link`, for `/data` and `/header`, which every change to a series' file goes through.
void refuse_linked_series(hid_t file);

/// Opens the object at `path`, following soft links. The result is not open if they lead nowhere,
/// or into another file, which is then not touched.
[[nodiscard]] Object open_within_file(hid_t location, const std::string& path);

/// Creates a group and its parents, unless some object has that path.
void ensure_object(hid_t file, const std::string& path);

/// Gives an object the name `path` in place of whatever has it, and creates its parents.
void link_object(hid_t object, hid_t file, const std::string& path);

/// \throws NotFoundError
void unlink_object(hid_t file, const std::string& path);

/// The datasets below a group, relative to it: depth first, each group in byte order of names.
[[nodiscard]] std::vector<std::string> datasets_below(hid_t file, const std::string& group);

}  // namespace cistern::h5

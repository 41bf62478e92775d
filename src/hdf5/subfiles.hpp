/// \file
/// The list of an iteration's subfiles, which is an attribute of `/header`.
#pragma once

#include "hdf5/handle.hpp"

#include <vector>

namespace cistern::h5 {

/// The names as they are stored; none for a file without the list.
[[nodiscard]] std::vector<std::string> subfile_names(hid_t file);

}  // namespace cistern::h5

/// \file
/// Taking an object out of its group that may be damaged. libhdf5 opens an object to move it, and
/// all below it to delete it, and frees whatever their addresses name.
///
/// The file must have been opened with `open_for_editing`, and the object be as it was then.
#pragma once

#include "hdf5/handle.hpp"

#include <string>

namespace cistern::h5 {

/// If any structure at or below the link `path` is damaged, removes just the link, and returns
/// true. The space stays lost until the file is repacked.
bool unlink_if_damaged(hid_t file, const std::string& path);

/// Lets libhdf5 move the link `path` even if its object's header is damaged. That stays as it is.
void allow_moving(hid_t file, const std::string& path);

}  // namespace cistern::h5

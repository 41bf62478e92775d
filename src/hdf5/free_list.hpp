/// \file
/// Using a file's free space again, in later commits and later jobs.
///
/// HDF5 forgets free space when it closes a file, unless the file was created in a format that
/// HDF5 1.8 cannot write. So Cistern keeps a list of its own in the file's last bytes, which no
/// HDF5 object refers to. Other programs take the list and the ranges in it for space in use, and
/// leave them alone. If one of them extends the file, the list is no longer found, and that space
/// stays unused until the file is repacked.
#pragma once

#include "format/journal/journal.hpp"
#include "hdf5/handle.hpp"

namespace cistern::h5 {

/// Makes allocations in a file use its free space, unless HDF5 itself keeps track of that.
/// Tells `journal`, if there is one, that the space holds nothing of value.
/// \pre `file` has just been opened for editing, with `driver_access`.
void load_free_list(hid_t file, journal::Journal* journal);

/// Closes a file. After `load_free_list`, ends its image with the list of what is free now, and
/// returns that. \pre Nothing else in the file is open.
std::vector<FileRange> close_with_free_list(File file);

}  // namespace cistern::h5

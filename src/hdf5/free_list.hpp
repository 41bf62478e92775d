/// \file
/// Using a file's free space again, in later commits and later jobs.
///
/// HDF5 forgets free space when it closes a file, unless the file was created in a format that
/// HDF5 1.8 cannot write. So Cistern keeps a list of its own in the file's last bytes, which no
/// HDF5 object refers to. Other programs take the list and the ranges in it for space in use, and
/// leave them alone. If one of them extends the file, the list is no longer found, and that space
/// stays unused until the file is repacked.
#pragma once

#include "hdf5/handle.hpp"
#include "hdf5/image.hpp"

namespace cistern::h5 {

/// Makes allocations in a file use its free space, unless HDF5 itself keeps track of that.
/// Tells `journal`, if there is one, that the space holds nothing of value.
/// \pre `file` has just been opened for editing, with `driver_access`.
void load_free_list(hid_t file, journal::Journal* journal);

/// For an edit without the list: keeps allocations away from the file's seal.
void protect_seal(hid_t file);

/// Closes a file. After `load_free_list`, returns what is free now.
/// \pre Nothing else in the file is open.
[[nodiscard]] std::optional<FileRanges> close_edit(File file);

struct FreeList {
    std::vector<FileRange> ranges;
    std::uint64_t address = 0;  ///< Its own.
};

/// The list that ends at `end`; an empty one at `end` if there is none.
[[nodiscard]] FreeList read_free_list(const Image& image, std::uint64_t end);

/// Those that are worth a place in the list.
[[nodiscard]] std::vector<FileRange> listed_ranges(const FileRanges& free);
[[nodiscard]] std::uint64_t free_list_bytes(std::span<const FileRange> ranges) noexcept;
[[nodiscard]] std::vector<std::byte> encode_free_list(std::span<const FileRange> ranges,
                                                      std::uint64_t address);

}  // namespace cistern::h5

/// \file
/// What HDF5's superblock says about who may use a file, and how Cistern bars other programs.
///
/// While committed bytes are being overwritten, the superblock states a version that does not
/// exist. Every reader of HDF5 then refuses the file, whether it heeds locks or not. HDF5's own
/// flag for an open file would not do: most versions ignore it, and `h5clear` takes it away.
#pragma once

#include "base/sys/file.hpp"

#include <optional>

namespace cistern::journal {

struct Superblock {
    std::uint64_t address = 0;
    std::uint64_t version_address = 0;  ///< Of the one byte that bars the file.
    std::uint8_t version = 0;           ///< Its true one.
    bool is_barred = false;
    /// libhdf5 has the file open for writing, or had when its program was killed.
    bool is_open_for_writing = false;
    /// Where the file ends for HDF5. Nothing if the superblock is barred or damaged.
    std::optional<std::uint64_t> end = {};
};

/// Nothing if this is no HDF5 file.
[[nodiscard]] std::optional<Superblock> find_superblock(const sys::File& file);

void set_barred(const sys::File& file, const Superblock& superblock, bool is_barred);

}  // namespace cistern::journal

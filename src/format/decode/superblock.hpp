/// \file
/// The superblock, of versions 0 to 3 (specification II.A).
#pragma once

#include "format/decode/cursor.hpp"

namespace cistern::format::decode {

/// An *address* counts from the superblock, and a *position* from the start of the file.
struct Superblock {
    unsigned version = 0;
    Widths widths;
    std::uint64_t position = 0;  ///< The size of the user block.
    std::uint64_t end = 0;       ///< The address at which the file says that it ends.
    std::uint64_t root = no_address;
    std::uint64_t extension = no_address;
    /// A writer has the file open, or never closed it. Versions 0 and 1 do not say.
    bool has_write_flag = false;
};

/// \throws FormatError, also for a file that is empty or not HDF5; UnsupportedError
[[nodiscard]] Superblock read_superblock(const Source& source);

}  // namespace cistern::format::decode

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
    bool has_write_flag = false;    ///< A writer has the file open, or never closed it.
    std::size_t size = 0;           ///< Its own.
    std::size_t end_field = 0;      ///< Where in it the end is stated,
    std::uint64_t stored_base = 0;  ///< and what is added to the end there.
};

/// \throws FormatError, also for a file that is empty or not HDF5; UnsupportedError
[[nodiscard]] Superblock read_superblock(const Source& source);

/// Makes the superblock's `bytes` state another end. \throws UnsupportedError if it cannot.
void state_end(const Superblock& block, std::uint64_t end, std::span<std::byte> bytes);

}  // namespace cistern::format::decode

/// \file
/// The bytes with which the superblock of every HDF5 file starts.
#pragma once

#include <string_view>

namespace cistern::format {

inline constexpr std::string_view file_signature = "\x89HDF\r\n\x1a\n";

}  // namespace cistern::format

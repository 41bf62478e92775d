/// \file
/// Reading an object header from the file's bytes, for what HDF5's interface does not tell.
#pragma once

#include "hdf5/image.hpp"

namespace cistern::h5 {

/// The body of the first message of a `type` in the object header at `address`; empty if there is
/// none. Addresses count from `base`, the end of the user block.
/// \pre HDF5 has opened the object, and so checked its header. Addresses and sizes have 8 bytes.
[[nodiscard]] std::vector<std::byte> header_message(const Image& image, std::uint64_t base,
                                                    std::uint64_t address, unsigned type);

}  // namespace cistern::h5

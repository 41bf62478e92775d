/// \file
/// All that reading needs libhdf5 for: the filters that Cistern lacks. Those are szip, n-bit,
/// scale-offset, and the plugins in `HDF5_PLUGIN_PATH`. This floor only declares it:
/// `hdf5/fallback.cpp` defines it or, in the reader-only build, `absent.cpp`.
#pragma once

#include <cistern/reader.hpp>

namespace cistern::reader {

/// Fills `chunk` exactly, from its `stored` bytes. It holds `detail::hdf5_mutex()` meanwhile.
/// \throws FormatError if a filter refuses them, or makes too little of them.
using Fallback = std::function<void(std::span<const std::byte> stored, std::span<std::byte> chunk)>;

/// For chunks of this size that have passed all of `filters`.
/// \throws MissingFilterError, which names the filter and says what to install.
[[nodiscard]] Fallback make_fallback(const std::vector<FilterInfo>& filters,
                                     std::size_t chunk_bytes);

}  // namespace cistern::reader

/// \file
/// Lends Cistern's codecs to HDF5.
#pragma once

namespace cistern::h5 {

/// Registers gzip, Fletcher-32, zstd and lz4 with HDF5, each unless it has that filter already.
/// Needed wherever HDF5 itself runs a pipeline or records a filter's name.
void register_filters();

}  // namespace cistern::h5

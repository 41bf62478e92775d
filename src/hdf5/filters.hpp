/// \file
/// Lends Cistern's codecs to HDF5.
#pragma once

namespace cistern::h5 {

/// Registers zstd, lz4 and LZF with HDF5, each unless it has that filter already. Needed wherever
/// HDF5 itself runs a pipeline or records a filter's name, and again after `H5close`.
///
/// `H5Zregister` refuses the numbers of HDF5's own filters. Where it was built without zlib, gzip
/// chunks must therefore go through `codec::Encoder` and `codec::Decoder`.
void register_filters();

}  // namespace cistern::h5

/// \file
/// Reading with `H5Dread`: compact, external and virtual datasets, those without storage, filters
/// from plugins, and variable-length data.
#pragma once

#include "read/dataset.hpp"
#include "read/target.hpp"

namespace cistern::reader {

/// \throws MissingFilterError, FormatError, IoError
void read_through_hdf5(const Dataset& dataset, const Target& target);

}  // namespace cistern::reader

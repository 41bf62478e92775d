/// \file
/// Reading a virtual dataset. A source that is missing is a `FormatError` that names it, where
/// libhdf5 would deliver fill values.
#pragma once

#include "read/target.hpp"

namespace cistern::reader {

/// Fills the target from the sources that its box meets.
void read_virtual(const Dataset& dataset, const Target& target);

}  // namespace cistern::reader

/// \file
/// Reading a dataset whose elements lie in external raw files.
#pragma once

#include "read/target.hpp"

namespace cistern::reader {

/// `stored` is the place of the target's box among the dataset's bytes.
/// \throws FormatError, which names it, for a file that is missing or too short.
void read_raw_files(const Dataset& dataset, const layout::View& stored, const Target& target);

}  // namespace cistern::reader

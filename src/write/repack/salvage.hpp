/// \file
/// Choosing what a copy of a damaged file must do without.
#pragma once

#include "read/source.hpp"
#include "write/repack/settings.hpp"

namespace cistern::repacking {

/// Reads all of the file, fills `left_out` and `without_attributes`, and reports each entry to
/// `salvage`. A dataset goes as a whole, since neither a part of its values nor values without
/// their attributes would say that something is missing.
/// \throws FormatError if the root group is damaged.
void find_losses(const reader::Source& original, Settings& options);

}  // namespace cistern::repacking

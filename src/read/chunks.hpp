/// \file
/// Reading a chunked dataset, on several threads if there is enough to do.
#pragma once

#include "read/target.hpp"

namespace cistern::reader {

/// Fills the target from the chunks that its box touches.
/// \throws FormatError, which names the first chunk that is damaged; MissingFilterError
void read_chunks(const Dataset& dataset, const Target& target);

}  // namespace cistern::reader

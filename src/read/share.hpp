/// \file
/// Splitting a dataset evenly among the ranks.
#pragma once

#include "read/open.hpp"

namespace cistern::reader {

/// As `Reader::share`. Along each axis, the first ranks get the spare elements.
[[nodiscard]] Box share_of(const Shape& shape, const Shape& grid, const CommRank& self);

}  // namespace cistern::reader

/// \file
/// Copying into an array that is too large for the cache.
#pragma once

#include "base/layout/view.hpp"

namespace cistern::reader {

/// As `layout::copy`, but with stores that bypass the cache where the processor has them. An
/// ordinary store first fetches its line from memory, which for short rows takes most of the time.
void stream(const std::byte* from, const layout::View& from_view, std::byte* to,
            const layout::View& to_view);

}  // namespace cistern::reader

/// \file
/// What the bindings need to keep their threads apart in libhdf5. This is not part of the public
/// interface, and may change in any release.
#pragma once

#include <mutex>

namespace cistern::detail {

/// Whoever holds it may call libhdf5. A `Reader` takes it to run a filter that Cistern lacks, and a
/// `Series` to change the one file. A forked child finds it free.
[[nodiscard]] std::recursive_mutex& hdf5_mutex();

}  // namespace cistern::detail

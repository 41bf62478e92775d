/// \file
/// Writing through a shared mapping. On a local file system `pwrite` holds a lock on the whole
/// file, so ranks that share one take turns; page faults take no such lock.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::sys {

/// Writes pieces that follow each other in the file. Each page is made writable by a call that
/// reports failure before it is touched, so there is no `SIGBUS`. Returns false if that failed or
/// the kernel cannot do it: then `File::write` must write all of it, and will name any cause.
/// \pre The range has been allocated, on a file system that `overwrites_in_place`.
[[nodiscard]] bool write_mapped(const File& file, std::uint64_t offset,
                                std::span<const iovec> pieces);

}  // namespace cistern::sys

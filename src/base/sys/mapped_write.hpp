/// \file
/// Writing through a shared mapping. On a local file system `pwrite` holds a lock on the whole
/// file, so ranks that share one take turns; page faults take no such lock.
#pragma once

#include "base/sys/file.hpp"

#include <functional>

namespace cistern::sys {

/// Gets bytes at their offset in the file, while they are still in the processor's cache.
using Written = std::function<void(std::uint64_t offset, std::span<const std::byte> bytes)>;

/// Writes pieces that follow each other in the file. Each page is made writable by a call that
/// reports failure before it is touched, so there is no `SIGBUS`. Returns false if that failed or
/// the kernel cannot do it: then `File::write` must write all of it, and will name any cause.
/// \pre The range has been allocated, on a file system that `overwrites_in_place`.
[[nodiscard]] bool write_mapped(const File& file, std::uint64_t offset,
                                std::span<const iovec> pieces, const Written& on_written);

}  // namespace cistern::sys

/// \file
/// What may be assumed of the file system that holds a file.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::sys {

enum class FileSystem : std::uint8_t {
    /// Local, and allocated space is overwritten in place, so a write to it cannot run out.
    overwrites_in_place,
    /// Several nodes may write neighbouring bytes at once, and see each other's writes.
    parallel,
    /// Clients cache whole pages, and may undo each other's writes.
    nfs,
    unknown,
};

[[nodiscard]] FileSystem file_system_of(const File& file);

/// False only for a file system that is known to lie in this node.
[[nodiscard]] bool may_be_shared(const File& file);

}  // namespace cistern::sys

/// \file
/// Where file systems and their caches promise less than a program expects.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::sys {

/// Whether a lock on the file may be unknown to other nodes: on BeeGFS, where that is the default,
/// on Lustre with `localflock`, and on NFS with `nolock` or `local_lock`.
[[nodiscard]] bool has_local_locks(const File& file);

/// Whether what was written through `file` may be dropped after a successful `close`, as a full
/// CephFS does. Only a sync reports that.
[[nodiscard]] bool may_lose_closed_data(const File& file);

/// Waits until the disk has been given the present first page of a file. Without a sync, the kernel
/// may have stored an earlier version of that page, which a power cut would bring back.
void write_back_first_page(const File& file);

}  // namespace cistern::sys

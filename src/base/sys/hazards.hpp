/// \file
/// Where shared file systems promise less than a local one.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::sys {

/// Whether a lock on the file may be unknown to other nodes: on BeeGFS, where that is the default,
/// on Lustre with `localflock`, and on NFS with `nolock` or `local_lock`.
[[nodiscard]] bool has_local_locks(const File& file);

/// Whether what was written through `file` may be dropped after a successful `close`, as a full
/// CephFS does. Only a sync reports that.
[[nodiscard]] bool may_lose_closed_data(const File& file);

/// Makes the next reads of a file come from its server. While another node has the file open for
/// writing, CephFS's FUSE client keeps pages that this node has read, even if it is opened anew.
void drop_cached_pages(const File& file);

}  // namespace cistern::sys

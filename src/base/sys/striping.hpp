/// \file
/// How a file is spread over the servers of a shared file system.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::sys {

/// What is asked for a new file. 0 leaves a value to the file system.
struct Striping {
    std::int64_t count = 0;  ///< Of servers. On Lustre, -1 stands for all.
    std::int64_t unit_bytes = 0;

    friend bool operator==(const Striping&, const Striping&) = default;
};

/// The unit in which the file is spread over servers, and cached and locked by nodes: the stripe
/// of Lustre or CephFS, the chunk of MooseFS, or else the larger of `st_blksize` and 4 MiB.
[[nodiscard]] std::uint64_t stripe_bytes_of(const File& file);

/// The count for a file in `directory` that `nodes` write. It is 0 but on Lustre, whose usual
/// default of one server would not keep up, and there too if somebody has chosen a layout.
[[nodiscard]] std::int64_t default_stripe_count(const std::filesystem::path& directory,
                                                std::size_t nodes);

/// Stripes a file that is still empty, if it is on CephFS, which no MPI-IO library does. As with
/// any hint, what the file system refuses is ignored.
void stripe_on_cephfs(const File& file, const Striping& striping);

}  // namespace cistern::sys

/// \file
/// How a file is spread over the servers of a shared file system.
#pragma once

#include "base/sys/file.hpp"

#include <optional>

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

/// On Lustre, the storage objects over which all of the file's stripes go in turn. 0 if they do
/// not, and on other file systems.
[[nodiscard]] std::uint64_t object_count_of(const File& file);

/// The stripe size that suits a job on Lustre. Smaller stripes bring more servers to a small file.
/// But rank 0 holds an entry of the seal for each stripe, so they grow with the job.
[[nodiscard]] std::uint64_t lustre_stripe_bytes(std::size_t nodes);

/// What to ask for a file in `directory` that `nodes` write. That is what is `given`, but on
/// Lustre, whose usual default of one server would not keep up. Unless somebody has chosen a layout
/// there, each node gets an object, with stripes of `stripe_bytes` if Lustre allows that size.
[[nodiscard]] Striping choose_striping(Striping given, const std::filesystem::path& directory,
                                       std::size_t nodes,
                                       std::optional<std::uint64_t> stripe_bytes = {});

/// Stripes a file that is still empty, if it is on CephFS, which no MPI-IO library does. As with
/// any hint, what the file system refuses is ignored.
void stripe_on_cephfs(const File& file, const Striping& striping);

}  // namespace cistern::sys

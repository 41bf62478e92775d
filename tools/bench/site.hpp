/// \file
/// What the benchmark finds out about the nodes and the file system that it runs on.
#pragma once

#include "base/sys/lustre_layout.hpp"

#include <filesystem>

namespace bench {

/// It holds no name of a host, a user or a path.
struct Site {
    int ranks = 0;
    std::size_t nodes = 0;
    cistern::sys::LustreLayout directory_layout;
    cistern::sys::LustreLayout file_layout;  ///< Of an iteration that Cistern writes.
    std::uint64_t stripe_bytes = 0;          ///< Likewise, on any file system.
};

/// Collective over `MPI_COMM_WORLD`. Writes an empty iteration into `directory`.
[[nodiscard]] Site survey_site(const std::filesystem::path& directory);

/// How the ranks of `MPI_COMM_WORLD` lie on the nodes.
struct NodePlacement {
    /// Collective.
    NodePlacement();

    std::size_t nodes = 1;
    bool is_first_on_node = true;
    /// The lowest rank that is not on rank 0's node, or 1 on a single node. Whether ranks fill the
    /// nodes or are dealt out to them, ranks that are so far apart are on different ones.
    int distance_between_nodes = 1;
};

}  // namespace bench

/// \file
/// Opening files through MPI-IO.
#pragma once

#include "h5/handle.hpp"

#include <mpi.h>

#include <filesystem>

namespace cistern::engine::mpio {

/// Collective. The MPI-IO file-access property list, with a copy of the hints that are safe.
[[nodiscard]] h5::Properties make_access(MPI_Comm comm, MPI_Info hints);

/// \throws UsageError for a path that this MPI library's I/O layer would crash on.
void check_path(const std::filesystem::path& path);

}  // namespace cistern::engine::mpio

/// \file
/// Opening files through MPI-IO.
#pragma once

#include "base/sys/striping.hpp"
#include "hdf5/handle.hpp"
#include "write/comm/communicator.hpp"
#include "write/series/draft.hpp"

#include <mpi.h>

#include <filesystem>

namespace cistern::engine::mpio {

/// Makes HDF5 evict nothing from the metadata cache of the files that this list opens.
void keep_all_metadata(hid_t file_access);

/// Collective. The MPI-IO file-access property list, with a copy of the hints that are safe.
[[nodiscard]] h5::Properties make_access(MPI_Comm comm, MPI_Info hints);

/// \throws UsageError for a path that this MPI library's I/O layer would crash on.
void check_path(const std::filesystem::path& path);

/// The name under which MPI-IO opens a file that exists. Older versions of ROMIO take all before
/// a colon for the name of a file system, unless a real one comes first.
[[nodiscard]] std::string name_for_mpi_io(const std::filesystem::path& path);

/// What the hints `striping_factor` and `striping_unit` ask for. As in MPI-IO, a value that is
/// not a number is ignored.
[[nodiscard]] sys::Striping striping_in(MPI_Info hints);

/// Local. Creates a file. Most file systems fix the stripes at that moment, and MPI-IO knows how to
/// ask each of them.
[[nodiscard]] sys::File create_striped(const std::filesystem::path& path,
                                       const sys::Striping& striping);

/// Collective. Checks that every rank may write the file, and returns whether any reaches it
/// through NFS; rank 0 may be on the server. If so, moves the lock of rank 0's `draft` out of
/// MPI-IO's way.
bool prepare_for_nfs(const comm::Communicator& comm, const std::filesystem::path& path,
                     series::Draft* draft);

}  // namespace cistern::engine::mpio

/// \file
/// Securing disk space before HDF5 needs it, since HDF5 does not recover from running out.
#pragma once

#include "comm/communicator.hpp"

#include <hdf5.h>

#include <map>

namespace cistern::classic {

/// Knows, for each open file, how far it may grow.
class Room {
public:
    /// Collective, though most calls need not communicate. Makes sure that the file can grow by
    /// `bytes` and some metadata. \throws IoError on all ranks.
    void secure(const comm::Communicator& comm, hid_t file, std::uint64_t bytes);

private:
    struct Ends {
        std::uint64_t used = 0;  ///< Of an MPI-IO file, an estimate: HDF5 does not tell.
        std::uint64_t secured = 0;
    };

    Ends& ends_of(const comm::Communicator& comm, hid_t file);

    std::map<hid_t, Ends> files_;
};

}  // namespace cistern::classic

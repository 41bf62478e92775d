/// \file
/// The two ways in which a file is written.
#pragma once

#include <cstdint>

namespace cistern {

/// How bytes reach the file. Both engines write the same plain HDF5.
enum class Engine : std::uint8_t {
    automatic,  ///< `direct`.
    mpio,       ///< Parallel HDF5 over MPI-IO.
    direct,     ///< One rank builds the metadata; the ranks write the raw data themselves.
};

}  // namespace cistern

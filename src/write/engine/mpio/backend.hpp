/// \file
/// The `mpio` engine: parallel HDF5 on the MPI-IO property list.
#pragma once

#include "hdf5/handle.hpp"
#include "write/engine/backend.hpp"

namespace cistern::engine::mpio {

/// Collective. `access` comes from `make_access`. With `collective`, so is every transfer.
[[nodiscard]] std::unique_ptr<Backend> open(const Setup& setup, hid_t access,
                                            std::optional<bool> collective);

}  // namespace cistern::engine::mpio

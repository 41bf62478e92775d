/// \file
/// The `direct` engine: rank 0 builds the metadata, and the ranks write the raw data themselves.
#pragma once

#include "write/engine/backend.hpp"
#include "write/transport/shared_file.hpp"

namespace cistern::engine::direct {

/// Collective. A new file is laid out by Cistern itself, and an existing one changed by libhdf5.
[[nodiscard]] std::unique_ptr<Backend> open(const Setup& setup, const transport::WriteRules& rules);

/// The same, but local. The ranks must agree on its success.
[[nodiscard]] std::unique_ptr<Backend> make(const Setup& setup, const transport::WriteRules& rules);

}  // namespace cistern::engine::direct

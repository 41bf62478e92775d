/// \file
/// Opening a committed iteration on all ranks.
#pragma once

#include "write/collector/session.hpp"

#include <cistern/reader.hpp>

namespace cistern::collector {

/// Collective. All ranks get the same version of the iteration.
[[nodiscard]] Reader open_reader(const Session& session, std::uint64_t id);

}  // namespace cistern::collector

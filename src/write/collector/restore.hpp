/// \file
/// Loading the newest iteration that is not damaged.
#pragma once

#include "write/collector/session.hpp"

#include <cistern/reader.hpp>

#include <functional>

namespace cistern::collector {

/// Collective. `ParallelDataCollector::restore`.
[[nodiscard]] std::optional<std::uint64_t> restore(Session& session,
                                                   const std::function<void(const Reader&)>& load);

}  // namespace cistern::collector

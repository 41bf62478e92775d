/// \file
/// All of the simulation's input and output: openPMD files that also serve for restarts.
#pragma once

#include "model.hpp"

#include <cistern/cistern.hpp>

#include <optional>

namespace heat {

/// Collective. Writes the iteration `state.step`.
void save(cistern::ParallelDataCollector& series, const Domain& domain, const State& state);

/// Collective. The newest iteration that all ranks can read, whatever number of ranks wrote it, or
/// nothing if the series is empty. \throws std::runtime_error if none of its iterations will do.
[[nodiscard]] std::optional<State> restore(cistern::ParallelDataCollector& series,
                                           const Domain& domain);

}  // namespace heat

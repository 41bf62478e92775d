/// \file
/// All of the simulation's input and output: openPMD files that also serve for restarts, and a
/// history.
#pragma once

#include "model.hpp"

#include <cistern/cistern.hpp>

namespace heat {

/// Collective. Writes the iteration `state.step`, in the background.
void save(cistern::ParallelDataCollector& series, const Domain& domain, const State& state);

/// Collective. Adds the row of `state.step`: its time, and the extremes of its temperature.
void record(cistern::History& extremes, const Domain& domain, const State& state);

/// Local. Reads this rank's part of an iteration, whatever number of ranks wrote it.
void load(const cistern::Reader& file, const Domain& domain, State& state);

}  // namespace heat

/// \file
/// One number of each iteration, drawn over the run's time.
#pragma once

#include "input.hpp"

namespace cistern::program {

/// Draws a scalar, an attribute, or the one element of a dataset that the slice picks, and returns
/// the picture's name. Nothing if the command names something else, or chooses one iteration.
/// `status` becomes negative if an iteration had to be skipped.
[[nodiscard]] std::optional<std::string> plot_over_time(const Run& run, const Plot& command,
                                                        Status& status);

}  // namespace cistern::program

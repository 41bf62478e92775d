/// \file
/// What repeated runs come to.
#pragma once

#include "machine.hpp"

#include <vector>

namespace bench {

struct Summary {
    std::vector<double> seconds;  ///< In the order of the runs.
    /// Disturbances only ever add time, so this is the figure that ratios compare.
    double lower_quartile = 0;
    double median = 0;
    double spread = 0;  ///< From the lower to the upper quartile, as a fraction of the median.
    std::uint64_t peak_bytes = 0;
};

/// \pre There is at least one run.
[[nodiscard]] Summary summarize(const std::vector<Cost>& costs);

}  // namespace bench

#include "statistics.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

double quantile(std::vector<double> values, double fraction) {
    std::ranges::sort(values);
    const double position = fraction * static_cast<double>(values.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                     position - std::floor(position));
}

}  // namespace

Summary summarize(const std::vector<Cost>& costs) {
    Summary summary;
    for (const Cost& cost : costs) {
        summary.seconds.push_back(cost.seconds);
        summary.peak_bytes = std::max(summary.peak_bytes, cost.peak_bytes);
    }
    summary.lower_quartile = quantile(summary.seconds, 0.25);
    summary.median = quantile(summary.seconds, 0.5);
    summary.spread = (quantile(summary.seconds, 0.75) - summary.lower_quartile) / summary.median;
    return summary;
}

}  // namespace bench

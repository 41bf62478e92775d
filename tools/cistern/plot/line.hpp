/// \file
/// Lines: a history against its time, or a field along one axis.
#pragma once

#include "plot/figure.hpp"
#include "plot/source.hpp"

namespace cistern::program {

/// Gives a visitor each point of a line, in order, as `x` and `y`.
using Points = std::function<void(const std::function<void(double, double)>&)>;

/// Goes through the points twice, and keeps only those that a picture can tell apart.
void draw_line(const Points& points, Labels labels, const Plot& command, const std::string& output);

/// Whether the slice runs along the dimension `iteration`, as a column of a history does.
[[nodiscard]] bool is_history(const Source& source);

/// \throws UsageError unless the slice has one axis, and `--against` as many values.
void plot_line(const Source& source, const Plot& command, const std::string& output);

}  // namespace cistern::program

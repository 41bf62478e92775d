/// \file
/// Pictures of values that have been reduced to what a screen can show.
#pragma once

#include "plot/scale.hpp"

#include <cstdint>

namespace cistern::program {

struct Labels {
    std::string title;
    std::string subtitle;
    std::string x;
    std::string y;
};

struct Heatmap {
    std::size_t columns = 0;
    std::vector<double> values;  ///< The bottom row first. NaN is drawn in grey.
    Scale x;
    Scale y;
    Scale colours;
};

struct Histogram {
    std::vector<std::uint64_t> counts;
    Scale x;
    bool log_counts = false;
};

/// \name PNG files
/// \throws IoError
/// \{
void draw(const Heatmap& heatmap, const Labels& labels, const std::string& file);
void draw(const Histogram& histogram, const Labels& labels, const std::string& file);
/// \}

}  // namespace cistern::program

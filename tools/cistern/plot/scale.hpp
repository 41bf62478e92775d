/// \file
/// From values to places on an axis, and to colours.
#pragma once

#include <string>
#include <vector>

namespace cistern::program {

struct Tick {
    double fraction;
    std::string text;
};

/// A range of values. `low` differs from `high`, and both are positive if it is logarithmic.
struct Scale {
    double low = 0;
    double high = 1;
    bool logarithmic = false;

    /// 0 at `low` and 1 at `high`; NaN for a value that has no logarithm.
    [[nodiscard]] double fraction(double value) const;

    /// Round values, about `count` of them or fewer; the two ends if there would be only one.
    [[nodiscard]] std::vector<Tick> ticks(int count) const;
};

struct Colour {
    double red;
    double green;
    double blue;
};

/// Blue through white to red on a scale that is centred on zero; otherwise viridis.
[[nodiscard]] Colour colour_at(const Scale& scale, double fraction);

}  // namespace cistern::program

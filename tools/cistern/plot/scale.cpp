#include "plot/scale.hpp"

#include "terminal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cistern::program {
namespace {

using Palette = std::array<std::uint32_t, 9>;

/// Samples of viridis, by Nathaniel Smith, Stefan van der Walt and Eric Firing (CC0).
constexpr Palette sequential = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
constexpr Palette diverging = {0x10306b, 0x2762a8, 0x5f9bd0, 0xb2d1e8, 0xf8f7f5,
                               0xf5c3a8, 0xe0805f, 0xb8382f, 0x6e0c1c};

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= least) {
            return factor * power;
        }
    }
    return 10 * power;
}

std::vector<double> multiples(double step, double low, double high) {
    constexpr double slack = 1e-9;
    constexpr int most = 32;
    const double first = std::ceil(low / step - slack);
    std::vector<double> values;
    for (int i = 0; i < most && first + i <= high / step + slack; ++i) {
        values.push_back((first + i) * step + 0.0);  // Adding zero drops the sign of -0.
    }
    return values;
}

}  // namespace

double Scale::fraction(double value) const {
    if (!logarithmic) {
        return (value / 2 - low / 2) / (high / 2 - low / 2);  // Halves cannot overflow.
    }
    return value > 0 ? (std::log(value) - std::log(low)) / (std::log(high) - std::log(low)) : NAN;
}

std::vector<Tick> Scale::ticks(int count) const {
    const auto [least, most] = std::minmax(low, high);
    std::vector<Tick> ticks;
    if (logarithmic && most >= 30 * least) {
        const double decades = std::log10(most) - std::log10(least);
        for (const double power :
             multiples(std::ceil(decades / count), std::log10(least), std::log10(most))) {
            ticks.push_back({fraction(std::pow(10, power)), number_text(std::pow(10, power), 5)});
        }
        return ticks;
    }
    const double step = round_step(most / count - least / count);
    const double needed = std::ceil(std::log10(std::max(-least, most) / step)) + 1;
    const int digits = static_cast<int>(std::max(5.0, std::min(17.0, needed)));
    const std::vector<double> round = multiples(step, least, most);
    for (const double value : round.size() > 1 ? round : std::vector{least, most}) {
        ticks.push_back({fraction(value), number_text(value, digits)});
    }
    return ticks;
}

Colour colour_at(const Scale& scale, double fraction) {
    if (std::isnan(fraction)) {
        return {0.6, 0.6, 0.6};
    }
    const Palette& palette = scale.low == -scale.high ? diverging : sequential;
    const double place = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(palette.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), palette.size() - 2);
    const auto channel = [&](unsigned shift) {
        const auto level = [&](std::size_t i) { return (palette[i] >> shift & 0xffU) / 255.0; };
        return std::lerp(level(below), level(below + 1), place - static_cast<double>(below));
    };
    return {channel(16), channel(8), channel(0)};
}

}  // namespace cistern::program

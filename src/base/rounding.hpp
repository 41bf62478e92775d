/// \file
/// Rounding floating-point numbers so that their low bits are zero, and so compress well.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

namespace cistern::precision {

struct Range {
    long double low;
    long double high;

    [[nodiscard]] static Range everything() noexcept {
        return {-std::numeric_limits<long double>::infinity(),
                std::numeric_limits<long double>::infinity()};
    }
    [[nodiscard]] bool is_empty() const noexcept { return low > high; }
};

/// Which numbers are rounded, and to what. All others pass unchanged, as NaN always does.
struct Rounding {
    /// To the nearest multiple of this power of two; if it is 0, to `significant_bits`.
    double step = 0;
    int significant_bits = 0;
    /// Only magnitudes from `least` up to, but without, `below` are rounded.
    double least = 0;
    double below = 0;
    /// No number is rounded out of one of these closed ranges, nor into one.
    std::vector<Range> kept = {};
};

/// Rounds `count` numbers to nearest, with ties to even. `T` is `float` or `double`. Neither array
/// need be aligned.
///
/// \pre The floating-point environment is the default one. With a `step`, `below` is at most
/// `step / epsilon`, and twice that is finite.
template <class T>
void round(const Rounding& rounding, const std::byte* in, std::byte* out, std::size_t count);

/// The lowest and the highest of those numbers that lie strictly within `bounds`. They are of the
/// type `float`, `double` or `long double` that has `number_bytes`.
[[nodiscard]] Range range_within(const Range& bounds, std::size_t number_bytes, const std::byte* in,
                                 std::size_t count) noexcept;

/// Converts doubles to the nearest floats, and returns false if a finite one became infinite.
[[nodiscard]] bool narrow_to_float(const std::byte* in, std::byte* out, std::size_t count) noexcept;

}  // namespace cistern::precision

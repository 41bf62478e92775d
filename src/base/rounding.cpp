/// \file
/// The loops are written once, with the vector types of GCC and Clang. They are compiled for the
/// 16-byte vectors that every processor has, and on x86 once more for AVX2's 32 bytes.

#include "base/rounding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace cistern::precision {
namespace {

template <class T, std::size_t Lanes>
struct VectorOf {
    using Type [[gnu::vector_size(Lanes * sizeof(T))]] = T;
};
template <class T, std::size_t Lanes>
using Vector = typename VectorOf<T, Lanes>::Type;

/// Handles whole vectors only, and returns how many numbers that came to.
template <class T, std::size_t Lanes, bool ToStep>
[[gnu::always_inline]] inline std::size_t round_vectors(const Rounding& rounding,
                                                        const std::byte* in, std::byte* out,
                                                        std::size_t count) {
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    using Numbers = Vector<T, Lanes>;
    using Words = Vector<Word, Lanes>;
    constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
    constexpr Word sign = Word{1} << (8 * sizeof(T) - 1);

    // From this magnitude on, neighbouring numbers are one step apart. So adding it rounds.
    const Numbers shift = Numbers{} + static_cast<T>(std::ldexp(rounding.step, mantissa_bits));
    const int dropped = mantissa_bits - rounding.significant_bits;
    const Word low_bits = (Word{1} << dropped) - 1;
    const auto least = static_cast<T>(rounding.least);
    const auto below = static_cast<T>(rounding.below);
    std::vector<std::array<T, 2>> kept;
    kept.reserve(rounding.kept.size());
    for (const Range& range : rounding.kept) {
        kept.push_back({static_cast<T>(range.low), static_cast<T>(range.high)});
    }

    std::size_t done = 0;
    for (; done + Lanes <= count; done += Lanes) {
        Numbers given;
        std::memcpy(&given, in + done * sizeof(T), sizeof given);
        const auto bits = reinterpret_cast<Words>(given);
        Numbers rounded;
        if constexpr (ToStep) {
            // What rounds to zero comes out as +0, which compresses better than mixed signs.
            const auto signed_shift =
                reinterpret_cast<Numbers>(reinterpret_cast<Words>(shift) | (bits & sign));
            rounded = (given + signed_shift) - signed_shift;
        } else {
            const Words is_odd = (bits >> dropped) & 1U;
            rounded = reinterpret_cast<Numbers>((bits + low_bits / 2 + is_odd) & ~low_bits);
        }
        const auto magnitude = reinterpret_cast<Numbers>(bits & ~sign);
        auto applies = reinterpret_cast<Words>((magnitude >= least) & (magnitude < below));
        for (const auto& [low, high] : kept) {
            applies &= reinterpret_cast<Words>(((given < low) | (given > high)) &
                                               ((rounded < low) | (rounded > high)));
        }
        const Words result = (reinterpret_cast<Words>(rounded) & applies) | (bits & ~applies);
        std::memcpy(out + done * sizeof(T), &result, sizeof result);
    }
    return done;
}

template <class T, std::size_t VectorBytes, bool ToStep>
[[gnu::always_inline]] inline void round_all(const Rounding& rounding, const std::byte* in,
                                             std::byte* out, std::size_t count) {
    const std::size_t done =
        round_vectors<T, VectorBytes / sizeof(T), ToStep>(rounding, in, out, count);
    round_vectors<T, 1, ToStep>(rounding, in + done * sizeof(T), out + done * sizeof(T),
                                count - done);
}

template <class T, std::size_t VectorBytes>
[[gnu::always_inline]] inline void round_with(const Rounding& rounding, const std::byte* in,
                                              std::byte* out, std::size_t count) {
    if (rounding.step > 0) {
        round_all<T, VectorBytes, true>(rounding, in, out, count);
    } else {
        round_all<T, VectorBytes, false>(rounding, in, out, count);
    }
}

/// Handles whole vectors only. Returns false if a finite number became infinite.
template <std::size_t Lanes>
[[gnu::always_inline]] inline bool narrow_vectors(const std::byte* in, std::byte* out,
                                                  std::size_t count) {
    using Doubles = Vector<double, Lanes>;
    using Words = Vector<std::int64_t, Lanes>;
    constexpr double least_overflow = 0x1.ffffffp127;  // Halfway from the largest float to 2^128.
    constexpr double infinity = std::numeric_limits<double>::infinity();

    Words overflows{};
    for (std::size_t done = 0; done + Lanes <= count; done += Lanes) {
        Doubles given;
        std::memcpy(&given, in + done * sizeof(double), sizeof given);
        const auto magnitude =
            reinterpret_cast<Doubles>(reinterpret_cast<Words>(given) & INT64_MAX);
        overflows |=
            reinterpret_cast<Words>((magnitude >= least_overflow) & (magnitude < infinity));
        const auto narrowed = __builtin_convertvector(given, Vector<float, Lanes>);
        std::memcpy(out + done * sizeof(float), &narrowed, sizeof narrowed);
    }
    bool fits = true;
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
        fits = fits && overflows[lane] == 0;
    }
    return fits;
}

template <std::size_t VectorBytes>
[[gnu::always_inline]] inline bool narrow_with(const std::byte* in, std::byte* out,
                                               std::size_t count) {
    constexpr std::size_t lanes = VectorBytes / sizeof(double);
    const std::size_t whole = count - count % lanes;
    return narrow_vectors<lanes>(in, out, whole) &&
           narrow_vectors<1>(in + whole * sizeof(double), out + whole * sizeof(float),
                             count - whole);
}

/// Takes a number, or each of a vector's, into `low` and `high` if it lies between the bounds.
template <class Numbers>
[[gnu::always_inline]] inline void widen(Numbers& low, Numbers& high, const Numbers& above,
                                         const Numbers& below, const std::byte* in) {
    Numbers given;
    std::memcpy(&given, in, sizeof given);
    const Numbers for_low = given > above ? given : below;
    const Numbers for_high = given < below ? given : above;
    low = for_low < low ? for_low : low;
    high = for_high > high ? for_high : high;
}

/// Without `VectorBytes`, it goes one number at a time.
template <class T, std::size_t VectorBytes = 0>
[[gnu::always_inline]] inline Range range_with(const Range& bounds, const std::byte* in,
                                               std::size_t count) {
    const auto above = static_cast<T>(bounds.low);
    const auto below = static_cast<T>(bounds.high);
    T low = below;
    T high = above;
    if constexpr (VectorBytes > 0) {
        constexpr std::size_t lanes = VectorBytes / sizeof(T);
        using Numbers = Vector<T, lanes>;
        const Numbers all_above = Numbers{} + above;
        const Numbers all_below = Numbers{} + below;
        // Two sets, since each step has to wait for the one before it in its set.
        Numbers low_even = all_below;
        Numbers low_odd = all_below;
        Numbers high_even = all_above;
        Numbers high_odd = all_above;
        for (; count >= 2 * lanes; count -= 2 * lanes, in += 2 * VectorBytes) {
            widen(low_even, high_even, all_above, all_below, in);
            widen(low_odd, high_odd, all_above, all_below, in + VectorBytes);
        }
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            low = std::min({low, T{low_even[lane]}, T{low_odd[lane]}});
            high = std::max({high, T{high_even[lane]}, T{high_odd[lane]}});
        }
    }
    for (; count > 0; --count, in += sizeof(T)) {
        widen(low, high, above, below, in);
    }
    return low < below ? Range{low, high} : Range{1, 0};
}

template <std::size_t VectorBytes>
[[gnu::always_inline]] inline Range range_of_any(const Range& bounds, std::size_t number_bytes,
                                                 const std::byte* in, std::size_t count) {
    if (number_bytes == sizeof(float)) {
        return range_with<float, VectorBytes>(bounds, in, count);
    }
    return number_bytes == sizeof(double) ? range_with<double, VectorBytes>(bounds, in, count)
                                          : range_with<long double>(bounds, in, count);
}

#if defined(__x86_64__)

[[gnu::target("avx2")]] Range range_avx2(const Range& bounds, std::size_t number_bytes,
                                         const std::byte* in, std::size_t count) {
    return range_of_any<32>(bounds, number_bytes, in, count);
}

template <class T>
[[gnu::target("avx2")]] void round_avx2(const Rounding& rounding, const std::byte* in,
                                        std::byte* out, std::size_t count) {
    round_with<T, 32>(rounding, in, out, count);
}

[[gnu::target("avx2")]] bool narrow_avx2(const std::byte* in, std::byte* out, std::size_t count) {
    return narrow_with<32>(in, out, count);
}

#endif

}  // namespace

template <class T>
void round(const Rounding& rounding, const std::byte* in, std::byte* out, std::size_t count) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return round_avx2<T>(rounding, in, out, count);
    }
#endif
    round_with<T, 16>(rounding, in, out, count);
}

template void round<float>(const Rounding&, const std::byte*, std::byte*, std::size_t);
template void round<double>(const Rounding&, const std::byte*, std::byte*, std::size_t);

Range range_within(const Range& bounds, std::size_t number_bytes, const std::byte* in,
                   std::size_t count) noexcept {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return range_avx2(bounds, number_bytes, in, count);
    }
#endif
    return range_of_any<16>(bounds, number_bytes, in, count);
}

bool narrow_to_float(const std::byte* in, std::byte* out, std::size_t count) noexcept {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return narrow_avx2(in, out, count);
    }
#endif
    return narrow_with<16>(in, out, count);
}

}  // namespace cistern::precision

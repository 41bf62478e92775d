/// \file
/// Arrays of integers of any width, stored as Arkouda's group of 64-bit limbs.
///
/// This header covers 128-bit integers; `<cistern/gmp.hpp>` and `<cistern/cpp_int.hpp>` add
/// `mpz_class` and Boost's `cpp_int`.
#pragma once

#include <cistern/reader.hpp>
#include <cistern/writer.hpp>

#include <functional>

namespace cistern {

/// An integer of any width, as sign and magnitude.
struct Limbs {
    std::vector<std::uint64_t> magnitude;  ///< Least significant first.
    bool negative = false;
};

/// The table of big integer types. A specialisation has two functions:
///
///     static void split(const T& value, Limbs& limbs);  // Overwrites `limbs`.
///     static bool join(const Limbs& limbs, T& value);   // False if `T` cannot hold it.
///
/// The magnitude that `join` gets has no leading zero limbs, so that of 0 is empty.
template <class T>
struct LimbsOf;

template <class T>
concept BigInteger = requires(T& value, Limbs& limbs) {
    LimbsOf<T>::split(value, limbs);
    { LimbsOf<T>::join(limbs, value) } -> std::same_as<bool>;
};

namespace detail {

using SplitAt = std::function<void(std::size_t index, Limbs&)>;
using JoinNext = std::function<bool(const Limbs&)>;

void write_limbs(Writer& writer, std::string_view name, std::size_t count, const SplitAt& split,
                 const Block& block, const DatasetOptions& options);

void read_limbs(const Reader& reader, std::string_view name, const Box& box, const JoinNext& join);

[[nodiscard]] inline Box whole(const Shape& shape) {
    return {Shape::filled(shape.size(), 0), shape};
}

}  // namespace detail

/// Collective. Writes a whole array as the group `name`, in place of any group of that name.
/// All elements get as many limbs as the widest on any rank needs. `values` is free on return.
/// \throws UsageError for a value of more than 65,536 limbs, or a resizable array.
template <std::ranges::random_access_range Range>
    requires std::ranges::sized_range<Range> && BigInteger<std::ranges::range_value_t<Range>>
void write_bigint(Writer& writer, std::string_view name, const Range& values,
                  const Block& block = joined(), const DatasetOptions& options = {}) {
    const auto first = std::ranges::begin(values);
    const auto split = [&](std::size_t index, Limbs& limbs) {
        LimbsOf<std::ranges::range_value_t<Range>>::split(first[static_cast<std::ptrdiff_t>(index)],
                                                          limbs);
    };
    detail::write_limbs(writer, name, std::ranges::size(values), split, block, options);
}

/// The extents of the array `name`. Local, like the calls below.
/// \throws MismatchError if `name` is something other than an array of big integers.
[[nodiscard]] Shape bigint_shape(const Reader& reader, std::string_view name);

/// Reads a box of the array, in C order. \throws MismatchError for a value that `T` cannot hold.
template <BigInteger T>
[[nodiscard]] std::vector<T> read_bigint(const Reader& reader, std::string_view name,
                                         const Box& box) {
    std::vector<T> values;
    detail::read_limbs(reader, name, box, [&](const Limbs& limbs) {
        return LimbsOf<T>::join(limbs, values.emplace_back());
    });
    return values;
}

/// Reads the whole array.
template <BigInteger T>
[[nodiscard]] std::vector<T> read_bigint(const Reader& reader, std::string_view name) {
    return read_bigint<T>(reader, name, detail::whole(bigint_shape(reader, name)));
}

#ifdef __SIZEOF_INT128__
template <class T>
    requires std::same_as<T, __int128_t> || std::same_as<T, __uint128_t>
struct LimbsOf<T> {
    static void split(T value, Limbs& limbs) {
        limbs.negative = is_negative(value);
        const auto bits = static_cast<__uint128_t>(value);
        const __uint128_t magnitude = limbs.negative ? -bits : bits;
        limbs.magnitude = {static_cast<std::uint64_t>(magnitude),
                           static_cast<std::uint64_t>(magnitude >> 64U)};
    }

    static bool join(const Limbs& limbs, T& value) {
        __uint128_t magnitude = 0;
        for (const std::uint64_t limb : std::views::reverse(limbs.magnitude)) {
            magnitude = (magnitude << 64U) | limb;
        }
        value = static_cast<T>(limbs.negative ? -magnitude : magnitude);
        return limbs.magnitude.size() <= 2 && is_negative(value) == limbs.negative;
    }

private:
    static bool is_negative(T value) {
        return std::same_as<T, __int128_t> && static_cast<__int128_t>(value) < 0;
    }
};
#endif

}  // namespace cistern

/// \file
/// The one conversion of numbers, for reading and for writing.
#pragma once

#include "base/byte_order.hpp"

#include <functional>
#include <optional>

namespace cistern {

/// Converts a row of elements. Several threads may call it at once.
/// \throws MismatchError for a value that the new type cannot hold.
using Converter = std::function<void(const Row&)>;

/// From a native integer or floating-point number to any number or boolean. Only a floating-point
/// type may round the value. \throws MismatchError for other types.
[[nodiscard]] Converter number_converter(const Type& from, const Type& to);

enum class ByteOrder : std::uint8_t { little_endian, big_endian, vax };

/// Positions count bits from the least significant one of the element.
struct FloatFormat {
    std::uint8_t sign_position = 0;
    std::uint8_t exponent_position = 0;
    std::uint8_t exponent_bits = 0;
    std::uint8_t mantissa_position = 0;
    std::uint8_t mantissa_bits = 0;
    bool has_implied_one = false;  ///< Before the mantissa.
    std::uint32_t exponent_bias = 0;

    bool operator==(const FloatFormat&) const = default;
};

/// A number of another machine, or of none: an integer of 3 bytes, bfloat16, a float of 8 bits.
struct NumberFormat {
    std::size_t bytes = 0;
    ByteOrder order = ByteOrder::little_endian;
    std::size_t bit_offset = 0;  ///< An integer starts at this bit,
    std::size_t precision = 0;   ///< and has so many, at most 64.
    bool is_signed = false;
    std::optional<FloatFormat> floating = {};  ///< Nothing for an integer.
};

/// As above, but it takes each number apart. \pre All fields lie within the bytes.
/// \throws UnsupportedError for a format that makes no sense.
[[nodiscard]] Converter number_converter(const NumberFormat& from, const Type& to);

/// From `long double` to a native number, in libhdf5's way: an integer drops the fraction, and a
/// value out of range becomes the nearest one that there is, or an infinity.
[[nodiscard]] Converter clipping_converter(const Type& to);

/// One after the other, by way of a number of `middle_bytes`.
[[nodiscard]] Converter chain(Converter first, std::size_t middle_bytes, Converter second);

}  // namespace cistern

/// \file
/// Converting numbers from one type to another, without changing what they mean.
#pragma once

#include <cistern/data.hpp>

#include <functional>

namespace cistern {

/// An integer or a floating-point number.
[[nodiscard]] bool is_number(const Type& type) noexcept;

/// What a complex number or an array is made of in the end; any other type itself.
[[nodiscard]] const Type& part_of(const Type& type);

/// Whether both are numbers, or complex numbers, or arrays of one shape of such.
[[nodiscard]] bool is_convertible(const Type& from, const Type& to);

/// Converts `count` packed numbers, which need not be aligned. Only a floating-point number that
/// stays one is rounded. \throws UsageError for a value that the new type cannot hold.
using Cast = std::function<void(const std::byte* in, std::byte* out, std::size_t count)>;

/// \pre Both types are numbers.
[[nodiscard]] Cast make_cast(const Type& from, const Type& to);

/// The same, but as in a read, an integer too may be rounded to a floating-point number.
[[nodiscard]] Cast make_rounding_cast(const Type& from, const Type& to);

/// The number at `bytes`. \pre `is_number(type)`
[[nodiscard]] long double long_double_at(const Type& type, const std::byte* bytes);

/// The reverse, rounded to nearest. \throws UsageError for a number that `type` cannot hold.
[[nodiscard]] std::vector<std::byte> bytes_of(const Type& type, long double number);

/// A number with all the digits that tell it from its neighbours of that type.
[[nodiscard]] std::string number_text(const Type& type, const std::byte* bytes);

/// The same for a value that is one number; for any other, a word in its place.
[[nodiscard]] std::string to_text(const Value& value);

}  // namespace cistern

/// \file
/// Converting elements from the type in a file to the one that the caller asks for.
#pragma once

#include "base/byte_order.hpp"
#include "hdf5/handle.hpp"

#include <cistern/type.hpp>

#include <functional>
#include <optional>

namespace cistern::reader {

/// \throws MismatchError for a value that the new type cannot hold.
using Converter = std::function<void(const Row&)>;

/// The type that a read delivers; nothing for `std::string`.
using Wanted = std::optional<Type>;

[[nodiscard]] std::size_t size_of(const Wanted& wanted) noexcept;

/// Whether every element of type `stored` is, byte for byte, one of its description `type`.
[[nodiscard]] bool is_native(hid_t stored, const Type& type);

/// The result holds HDF5 identifiers, so it must not outlive the read.
/// \throws MismatchError if the types do not correspond, FormatError if none corresponds to
/// `stored`.
[[nodiscard]] Converter make_converter(hid_t stored, const Wanted& wanted);

/// Between integers, floating-point numbers of at least 4 bytes and `bool`, all native.
[[nodiscard]] Converter number_converter(const Type& from, const Type& to);

/// The same from a number in any byte order and format, whose description is `type`.
[[nodiscard]] Converter stored_number_converter(hid_t stored, const Type& type, const Type& wanted);

/// From fixed or variable strings to `std::string`, or to `wanted`'s bytes, padded with zeros.
[[nodiscard]] Converter string_converter(hid_t stored, const Wanted& wanted);

/// What an array is made of in the end, and the extents of all its levels.
struct Flattened {
    Type element;
    std::vector<std::uint64_t> extents;
};
[[nodiscard]] Flattened flatten(const Type& type);

[[nodiscard]] h5::Datatype copy_of(hid_t stored);

/// What a stored array is made of in the end; any other type itself.
[[nodiscard]] h5::Datatype innermost(hid_t stored);

}  // namespace cistern::reader

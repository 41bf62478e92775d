/// \file
/// Converting elements from the type in a file to the one that the caller asks for.
#pragma once

#include "base/numbers.hpp"
#include "format/decode/datatype.hpp"
#include "read/file.hpp"

namespace cistern::reader {

/// The type that a read delivers; nothing for `std::string`.
using Wanted = std::optional<Type>;

[[nodiscard]] std::size_t size_of(const Wanted& wanted) noexcept;

/// Whether every element of type `stored` is, byte for byte, one of its description `type`.
[[nodiscard]] bool is_native(const decode::Datatype& stored, const Type& type);

/// Whether a stored number differs from its description `type` only in its byte order.
[[nodiscard]] bool is_swapped(const decode::Datatype& stored, const Type& type);

/// Whether elements have parts of variable length, which lie elsewhere in their file.
[[nodiscard]] bool points_to_heap(const decode::Datatype& stored);

/// Whether the same bytes mean the same in both.
[[nodiscard]] bool are_alike(const decode::Datatype& left, const decode::Datatype& right);

/// For one read of elements in `file`. It must not outlive `stored`.
/// \throws MismatchError if the types do not correspond, UnsupportedError if none corresponds to
/// `stored`.
[[nodiscard]] Converter make_converter(const decode::File& file, const decode::Datatype& stored,
                                       const Wanted& wanted);

/// The same, but it delivers nothing. It follows all that elements point to, whatever their type,
/// and raises `longest_text` to the size of each string of variable length.
[[nodiscard]] Converter make_examiner(const decode::File& file, const decode::Datatype& stored,
                                      std::atomic<std::size_t>& longest_text);

/// The nearest type that a `Writer` stores. It has integers for enumerations, and strings of
/// `text_bytes` for those of variable length. \throws UnsupportedError if there is none.
[[nodiscard]] Type plain_type(const Type& type, std::size_t text_bytes);

/// What an array is made of in the end, and the extents of all its levels.
struct Flattened {
    Type element;
    std::vector<std::uint64_t> extents;
};
[[nodiscard]] Flattened flatten(const Type& type);

/// What a stored array is made of in the end; any other type itself.
[[nodiscard]] const decode::Datatype& innermost(const decode::Datatype& stored);

}  // namespace cistern::reader

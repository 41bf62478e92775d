/// \file
/// What lies behind a `Type`.
#pragma once

#include <cistern/type.hpp>

#include <optional>

namespace cistern {

struct Type::Node {
    Kind kind;
    std::size_t size;
    std::string name;
    std::optional<Type> element = {};
    Shape shape = {};
    std::vector<Field> fields = {};
    /// What it is stored as, if that is another type: it has swapped numbers or wide booleans.
    std::optional<Type> native = {};
};

/// The type with this machine's byte order, and with booleans of one byte. A compound keeps its
/// size and its offsets.
[[nodiscard]] inline const Type& native_of(const Type& type) noexcept {
    const std::optional<Type>& native = type.node().native;
    return native ? *native : type;
}
const Type& native_of(Type&&) = delete;

[[nodiscard]] inline bool is_native(const Type& type) noexcept { return !type.node().native; }

/// A type that is only met in files: an enumeration, a variable string, a sequence or any other.
[[nodiscard]] Type foreign_type(Type::Kind kind, std::size_t bytes, std::string name,
                                std::optional<Type> element = {});

/// Whether the type, and all that it is made of, is native and of a kind that a `Writer` stores.
[[nodiscard]] bool is_writable(const Type& type);

struct ByteRange {
    std::size_t offset;
    std::size_t size;
};

/// The bytes of an element that hold no value: a struct's padding, the tail of an x87 number.
[[nodiscard]] std::vector<ByteRange> padding_of(const Type& type);

/// Zeroes those bytes in `count` packed elements, so that equal values are stored alike.
void clear_padding(const std::vector<ByteRange>& padding, std::size_t element_bytes,
                   std::byte* elements, std::size_t count);

}  // namespace cistern

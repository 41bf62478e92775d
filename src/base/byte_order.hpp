/// \file
/// Between swapped numbers and wide booleans, and the types that they are stored as.
#pragma once

#include <cistern/data.hpp>

namespace cistern {

/// Evenly spaced elements, and the places that they go to. Neither need be aligned.
struct Row {
    const std::byte* from;
    std::size_t from_stride_bytes;
    std::byte* to;
    std::size_t to_stride_bytes;
    std::size_t count;
};

/// From elements of `type` to those of `native_of(type)`, and back. Padding is left as it is.
void to_native(const Type& type, const Row& row);
void from_native(const Type& type, const Row& row);

/// The same for packed elements. \pre `bytes` is a whole number of them.
[[nodiscard]] std::vector<std::byte> to_native(const Type& type, std::span<const std::byte> bytes);

}  // namespace cistern

/// \file
/// Which attributes are marked as ASCII.
#pragma once

#include <cistern/data.hpp>

namespace cistern {

/// Whether the strings among the elements in `bytes`, at any depth, have only ASCII characters.
[[nodiscard]] bool is_ascii(const Type& type, std::span<const std::byte> bytes);

/// Such an attribute is marked as ASCII: openPMD asks for that, and HDF5 does not read UTF-8 into a
/// C string. A dataset is always marked as UTF-8, since it may gain other rows.
[[nodiscard]] inline bool is_ascii(const Value& value) { return is_ascii(value.type, value.bytes); }

}  // namespace cistern

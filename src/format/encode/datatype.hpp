/// \file
/// Types, as HDF5's Datatype message describes them.
#pragma once

#include "format/encode/output.hpp"

#include <cistern/type.hpp>

namespace cistern::format {

/// How a string type is marked. The values are the message's bits for padding and character set.
enum class Text : std::uint8_t { c_ascii = 0x00, ascii = 0x01, c_utf8 = 0x10, utf8 = 0x11 };

/// Appends the body of a Datatype message. `text` holds for its strings at any depth.
/// \throws UsageError for a kind that cannot be stored, or a body of more than 64 KiB.
void put_datatype(Bytes& out, const Type& type, Text text = Text::utf8);

/// The address of an object in the same file.
[[nodiscard]] const Type& reference_type();

/// Any number of references: their count, and the place of their list in the global heap.
[[nodiscard]] const Type& reference_list_type();

}  // namespace cistern::format

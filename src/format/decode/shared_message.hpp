/// \file
/// Messages that several objects share: in a committed type's header, or in a heap of the file's
/// shared message table (specification IV.A.2 and III.I).
#pragma once

#include "format/decode/object.hpp"

namespace cistern::format::decode {

/// The body of the message that a shared one, `in`, points to.
[[nodiscard]] Piece shared_body(const File& file, Message type, Cursor in);

/// The same, given its identifier in the heap.
[[nodiscard]] Piece shared_heap_body(const File& file, Message type, ByteSpan heap_id);

}  // namespace cistern::format::decode

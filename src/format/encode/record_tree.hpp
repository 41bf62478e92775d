/// \file
/// A B-tree of version 2, built at once from its sorted records.
#pragma once

#include "format/encode/output.hpp"

namespace cistern::format {

enum class RecordType : std::uint8_t { huge_object = 1, link_name = 5, attribute_name = 8 };

/// Writes a tree of `records`, at least one, which have `record_bytes` each and are in the order
/// that their type prescribes. \returns the address of its header.
[[nodiscard]] std::uint64_t write_record_tree(Output& out, RecordType type,
                                              std::size_t record_bytes,
                                              std::span<const std::byte> records);

}  // namespace cistern::format

/// \file
/// The mappings of a virtual dataset (specification III.F).
#pragma once

#include "format/decode/layout.hpp"
#include "format/decode/selection.hpp"

namespace cistern::format::decode {

/// In the names, `%%` stands for `%`, and `%b` for the number of a block of an unlimited target.
struct Mapping {
    std::string_view file;  ///< `.` for the same file.
    std::string_view dataset;
    Selection source;
    Selection target;
    std::shared_ptr<const void> owner;  ///< Keeps the names alive.
};

/// In the file's order. Where targets overlap, the later one counts.
[[nodiscard]] std::vector<Mapping> read_mappings(const File& file, const Virtual& layout);

}  // namespace cistern::format::decode

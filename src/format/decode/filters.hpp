/// \file
/// The Filter Pipeline message (specification IV.A.2.l).
#pragma once

#include "base/storage.hpp"
#include "format/decode/cursor.hpp"

namespace cistern::format::decode {

struct Filters {
    Pipeline pipeline;
    std::vector<std::string> names;  ///< For each filter. Empty where the file has none.
};

[[nodiscard]] Filters read_filters(Cursor in);

}  // namespace cistern::format::decode

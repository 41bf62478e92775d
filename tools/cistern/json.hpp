/// \file
/// Attributes in JSON.
#pragma once

#include "reports.hpp"

#include <nlohmann/json_fwd.hpp>

namespace cistern::program {

using Json = nlohmann::json;

/// An object with `type`, `shape` and `value` under each attribute's name. Arrays nest, and what
/// JSON has no number for is `"nan"`, `"inf"` or `"-inf"`.
[[nodiscard]] Json json_of(const std::vector<Attribute>& attributes);

/// On one line unless `indent` is given. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string dump(const Json& json, int indent = -1);

}  // namespace cistern::program

/// \file
/// JSON or TOML as one plain tree, so that only one source file sees the two parsers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cistern::config {

struct Node {
    enum class Kind : std::uint8_t { null, boolean, number, string, array, table, other };

    Kind kind = Kind::null;
    std::string text = {};  ///< A string's contents; another single value as it is written.
    /// The value of a whole number that is not negative, be it in quotes or not.
    std::optional<std::uint64_t> count = {};
    std::vector<Node> children = {};
    std::string key = {};  ///< Its name in the table that holds it.
};

/// Reads JSON if `text` starts with a brace or a JSON comment, and TOML otherwise.
/// \throws UsageError for bad syntax, or text beyond the limits.
[[nodiscard]] Node parse_document(std::string_view text);

}  // namespace cistern::config

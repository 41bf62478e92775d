/// \file
/// Reading a number that is all of a text.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cistern {

/// The value of a string of decimal digits; nothing for any other string, or one too large.
[[nodiscard]] inline std::optional<std::uint64_t> parse_decimal(std::string_view digits) {
    std::uint64_t value = 0;
    const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    const bool is_whole = error == std::errc() && stop == digits.data() + digits.size();
    return is_whole ? std::optional(value) : std::nullopt;
}

}  // namespace cistern

/// \file
/// Words as people type them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cistern::config {

/// Without white space at either end.
[[nodiscard]] std::string_view trim(std::string_view text);

/// Trimmed, and with ASCII letters in lower case whatever the locale.
[[nodiscard]] std::string fold(std::string_view text);

/// The value of decimal digits between white space; nothing for any other text.
[[nodiscard]] std::optional<std::uint64_t> to_count(std::string_view text);

/// The same for a decimal number with a sign, a point and an exponent, or for `nan` or `inf`.
[[nodiscard]] std::optional<double> to_real(std::string_view text);

/// The candidate that the fewest edits turn `word` into. There is at least one.
[[nodiscard]] std::string_view nearest(std::string_view word,
                                       std::span<const std::string_view> candidates);

}  // namespace cistern::config

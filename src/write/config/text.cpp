#include "write/config/text.hpp"

#include "base/decimal.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <vector>

namespace cistern::config {
namespace {

/// Levenshtein's distance.
std::size_t edits(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string fold(std::string_view text) {
    std::string folded(trim(text));
    for (char& letter : folded) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return folded;
}

std::optional<std::uint64_t> to_count(std::string_view text) { return parse_decimal(trim(text)); }

std::optional<double> to_real(std::string_view text) {
    text = trim(text);
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
    const std::string folded = fold(word.substr(0, 64));  // No key is nearly that long.
    return std::ranges::min(candidates, {},
                            [&](std::string_view candidate) { return edits(folded, candidate); });
}

}  // namespace cistern::config

/// \file
/// A big integer as words of 64 bits, the least significant first. Each has a dataset of its own.
#pragma once

#include "conventions/arkouda/groups.hpp"

namespace cistern::conventions {

inline constexpr std::uint64_t limb_bits = 64;
inline constexpr std::uint64_t max_limbs = 65536;
inline constexpr std::int64_t unlimited_bits = -1;

using Words = std::vector<std::uint64_t>;

[[nodiscard]] inline std::string limb_name(std::string_view name, std::size_t limb) {
    return child(name, "Limb_" + std::to_string(limb));
}

inline void trim(Words& words) {
    while (!words.empty() && words.back() == 0) {
        words.pop_back();
    }
}

/// Two's complement negation, at the width of `words`.
inline void negate(Words& words) {
    bool carry = true;
    for (std::uint64_t& word : words) {
        word = ~word + (carry ? 1 : 0);
        carry = carry && word == 0;
    }
}

}  // namespace cistern::conventions

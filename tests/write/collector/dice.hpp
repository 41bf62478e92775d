/// \file
/// Seeded choices for the property tests.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace test {

/// The seeds of a test: `count` of them, times `CISTERN_TEST_EFFORT` for a longer search. They
/// start at `CISTERN_TEST_SEED`.
inline std::vector<unsigned> seeds(std::size_t count) {
    const char* const effort = std::getenv("CISTERN_TEST_EFFORT");
    std::vector<unsigned> all(count * (effort != nullptr ? std::strtoul(effort, nullptr, 10) : 1));
    const char* const first = std::getenv("CISTERN_TEST_SEED");
    std::iota(all.begin(), all.end(),
              first != nullptr ? static_cast<unsigned>(std::stoul(first)) : 0U);
    return all;
}

class Dice {
public:
    explicit Dice(unsigned seed) : random_(seed) {}

    std::uint64_t below(std::uint64_t end) { return random_() % end; }
    bool one_in(std::uint64_t count) { return below(count) == 0; }

    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[below(choices.size())];
    }

    /// The ascending bounds of `parts` ranges, some perhaps empty, that cover 0 to `end`.
    std::vector<std::uint64_t> cuts(std::uint64_t end, std::size_t parts) {
        std::vector<std::uint64_t> lines{0, end};
        while (lines.size() <= parts) {
            lines.push_back(below(end + 1));
        }
        std::ranges::sort(lines);
        return lines;
    }

private:
    std::mt19937_64 random_;
};

}  // namespace test

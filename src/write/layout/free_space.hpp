/// \file
/// Ranges of a file that have been given back, for use by chunks that come later.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace cistern::layout {

class FreeSpace {
public:
    /// Adds a range, and joins it with those that it touches.
    void give(std::uint64_t address, std::uint64_t bytes);

    /// The start of the smallest range that is large enough, if there is one.
    [[nodiscard]] std::optional<std::uint64_t> take(std::uint64_t bytes);

private:
    using Ranges = std::map<std::uint64_t, std::uint64_t>;

    void erase(Ranges::iterator range);

    Ranges by_address_;                                          ///< To sizes.
    std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;  ///< Sizes and addresses.
};

}  // namespace cistern::layout

/// \file
/// The search within a node, for both kinds of B-tree.
#pragma once

#include <cstddef>

namespace cistern::format::decode {

/// The first index from `first` to `end` of which `is_passed` is false; `end` if there is none.
/// It tries `first` before it bisects, so a walk that wants every entry pays one test for each.
template <class IsPassed>
[[nodiscard]] std::size_t skip_passed(std::size_t first, std::size_t end,
                                      const IsPassed& is_passed) {
    for (std::size_t probe = first; first < end; probe = first + (end - first) / 2) {
        if (is_passed(probe)) {
            first = probe + 1;
        } else {
            end = probe;
        }
    }
    return first;
}

}  // namespace cistern::format::decode

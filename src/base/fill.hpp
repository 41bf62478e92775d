/// \file
/// Setting elements to a dataset's fill value.
#pragma once

#include <algorithm>
#include <span>

namespace cistern {

/// `fill` is one element, or empty for zeros.
inline void repeat_fill(std::span<const std::byte> fill, std::span<std::byte> elements) {
    if (fill.empty() || elements.empty()) {
        std::ranges::fill(elements, std::byte{0});
        return;
    }
    std::ranges::copy(fill, elements.begin());
    for (std::size_t done = fill.size(); done < elements.size(); done *= 2) {
        std::copy_n(elements.data(), std::min(done, elements.size() - done),
                    elements.data() + done);
    }
}

}  // namespace cistern

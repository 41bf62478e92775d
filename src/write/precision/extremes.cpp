#include "write/precision/extremes.hpp"

#include "base/rounding.hpp"

#include <algorithm>

namespace cistern::precision {

void Extremes::add(long double number) {
    const auto next = std::ranges::lower_bound(known_, number);
    if (next == known_.end() || *next != number) {
        known_.insert(next, number);
    }
    if (known_.size() > 4) {
        known_.erase(known_.begin() + 2);
    }
}

void Extremes::add(const Type& type, const std::byte* numbers, std::size_t count) {
    Range range = Range::everything();
    for (int layer = 0; layer < 2; ++layer) {
        range = range_within(range, type.size(), numbers, count);
        if (range.is_empty() || (may_hide(range.low) && may_hide(range.high))) {
            return;
        }
        add(range.low);
        add(range.high);
    }
}

}  // namespace cistern::precision

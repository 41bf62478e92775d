#include "format/decode/chunk_scan.hpp"

#include <algorithm>

namespace cistern::format::decode {

bool ChunkScan::skip_to(const Shape& cell) noexcept {
    if (is_done_ || std::ranges::lexicographical_compare(cell, wanted_)) {
        return false;
    }
    for (std::size_t axis = 0; axis < cell.size(); ++axis) {
        if (cell[axis] < first_[axis]) {
            restart_from(axis);
            return false;
        }
        if (cell[axis] > last_[axis]) {
            carry_before(axis);
            return false;
        }
        wanted_[axis] = cell[axis];
    }
    return true;
}

void ChunkScan::carry_before(std::size_t axis) noexcept {
    while (axis-- > 0) {
        if (wanted_[axis] < last_[axis]) {
            ++wanted_[axis];
            restart_from(axis + 1);
            return;
        }
    }
    is_done_ = true;
}

void ChunkScan::restart_from(std::size_t axis) noexcept {
    std::copy(first_.begin() + axis, first_.end(), wanted_.begin() + axis);
}

}  // namespace cistern::format::decode

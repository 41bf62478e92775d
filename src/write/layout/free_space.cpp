#include "write/layout/free_space.hpp"

namespace cistern::layout {

void FreeSpace::erase(Ranges::iterator range) {
    by_size_.erase({range->second, range->first});
    by_address_.erase(range);
}

void FreeSpace::give(std::uint64_t address, std::uint64_t bytes) {
    if (bytes == 0) {
        return;
    }
    if (const auto next = by_address_.find(address + bytes); next != by_address_.end()) {
        bytes += next->second;
        erase(next);
    }
    if (auto before = by_address_.lower_bound(address); before != by_address_.begin()) {
        if (--before; before->first + before->second == address) {
            address = before->first;
            bytes += before->second;
            erase(before);
        }
    }
    by_address_.emplace(address, bytes);
    by_size_.emplace(bytes, address);
}

std::optional<std::uint64_t> FreeSpace::take(std::uint64_t bytes) {
    const auto best = by_size_.lower_bound({bytes, 0});
    if (best == by_size_.end()) {
        return std::nullopt;
    }
    const auto [size, address] = *best;
    erase(by_address_.find(address));
    give(address + bytes, size - bytes);
    return address;
}

}  // namespace cistern::layout

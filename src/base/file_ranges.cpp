#include "base/file_ranges.hpp"

#include "base/wire.hpp"

#include <algorithm>

namespace cistern {

std::vector<FileRange> even_share(std::span<const FileRange> ranges, std::size_t index,
                                  std::size_t count, std::uint64_t least_bytes) {
    std::uint64_t total = 0;
    for (const FileRange& range : ranges) {
        total += range.size;
    }
    const std::uint64_t each = std::max(least_bytes, total / count + 1);
    const FileRange wanted{index * each, each};  // As if the ranges followed each other from 0.
    std::vector<FileRange> share;
    std::uint64_t before = 0;
    for (const FileRange& range : ranges) {
        if (before < wanted.end() && before + range.size > wanted.address) {
            const FileRange part = overlap_of(wanted, {before, range.size});
            share.push_back({range.address + (part.address - before), part.size});
        }
        before += range.size;
    }
    return share;
}

std::string pack_ranges(std::span<const FileRange> ranges) {
    Packer out;
    for (const FileRange& range : ranges) {
        out.number(range.address).number(range.size);
    }
    return out.take();
}

std::vector<FileRange> unpack_ranges(std::string_view packed) {
    std::vector<FileRange> ranges;
    for (Unpacker in(packed); !in.at_end();) {
        ranges.push_back({in.number(), in.number()});
    }
    return ranges;
}

FileRanges::Ends::const_iterator FileRanges::first_after(std::uint64_t address) const {
    const auto next = ends_.upper_bound(address);
    return next != ends_.begin() && std::prev(next)->second > address ? std::prev(next) : next;
}

void FileRanges::insert(std::uint64_t address, std::uint64_t end) {
    if (address < end) {
        ends_.emplace(address, end);
        sizes_.emplace(end - address, address);
    }
}

FileRanges::Ends::const_iterator FileRanges::erase(Ends::const_iterator range) {
    sizes_.erase({range->second - range->first, range->first});
    return ends_.erase(range);
}

void FileRanges::add(FileRange range) {
    std::uint64_t address = range.address;
    std::uint64_t end = range.end();
    auto met = address == 0 ? ends_.cbegin() : first_after(address - 1);
    for (; met != ends_.end() && met->first <= end; met = erase(met)) {
        address = std::min(address, met->first);
        end = std::max(end, met->second);
    }
    insert(address, end);
}

void FileRanges::remove(FileRange range) {
    auto met = first_after(range.address);
    while (range.size > 0 && met != ends_.end() && met->first < range.end()) {
        const auto [address, end] = *met;
        met = erase(met);
        insert(address, range.address);
        insert(range.end(), end);
    }
}

std::vector<FileRange> FileRanges::list() const {
    std::vector<FileRange> ranges;
    ranges.reserve(ends_.size());
    for (const auto& [address, end] : ends_) {
        ranges.push_back({address, end - address});
    }
    return ranges;
}

bool FileRanges::meets(FileRange range) const {
    const auto met = first_after(range.address);
    return range.size > 0 && met != ends_.end() && met->first < range.end();
}

std::vector<FileRange> FileRanges::within(FileRange range) const {
    std::vector<FileRange> parts;
    for (auto met = first_after(range.address);
         range.size > 0 && met != ends_.end() && met->first < range.end(); ++met) {
        parts.push_back(overlap_of(range, {met->first, met->second - met->first}));
    }
    return parts;
}

std::vector<FileRange> FileRanges::missing(FileRange range) const {
    std::vector<FileRange> parts;
    std::uint64_t address = range.address;
    for (auto met = first_after(address); met != ends_.end() && met->first < range.end(); ++met) {
        if (address < met->first) {
            parts.push_back({address, met->first - address});
        }
        address = met->second;
    }
    if (address < range.end()) {
        parts.push_back({address, range.end() - address});
    }
    return parts;
}

std::optional<FileRange> FileRanges::best_fit(std::uint64_t size) const {
    const auto found = sizes_.lower_bound({size, 0});
    return found == sizes_.end() ? std::nullopt
                                 : std::optional(FileRange{found->second, found->first});
}

}  // namespace cistern

#include "format/seal/read_back.hpp"

#include "base/sys/fetch.hpp"
#include "base/threads.hpp"

#include <algorithm>

namespace cistern::seal {
namespace {

bool is_unhashed(const Extent& extent) noexcept { return extent.digest == Extent::unhashed; }

/// Nobody knows which of two writes to the same bytes came last. \pre The records ascend.
void forget_doubtful_digests(Extents& records, const FileRanges& unused) {
    Extent* furthest = nullptr;
    for (Extent& record : records) {
        if (furthest != nullptr && record.address < furthest->end()) {
            record.digest = furthest->digest = Extent::unhashed;
        } else if (unused.meets(record)) {
            record.digest = Extent::unhashed;
        }
        if (furthest == nullptr || record.end() > furthest->end()) {
            furthest = &record;
        }
    }
}

/// The bytes of extents that ascend, with those that touch or overlap as one range.
std::vector<FileRange> united(std::span<const Extent> extents) {
    std::vector<FileRange> ranges;
    for (const Extent& extent : extents) {
        if (ranges.empty() || extent.address > ranges.back().end()) {
            ranges.push_back({extent.address, 0});
        }
        ranges.back().size = std::max(ranges.back().size, extent.end() - ranges.back().address);
    }
    return ranges;
}

}  // namespace

void hash_extents(std::span<Extent> extents, std::size_t threads, const Read& read) {
    std::vector<std::span<Extent>> batches;  // Each is read in one call.
    for (auto first = extents.begin(), last = first; first != extents.end(); first = last) {
        do {
            ++last;
        } while (last != extents.end() && last->address == std::prev(last)->end() &&
                 last->end() - first->address <= batch_bytes);
        batches.emplace_back(first, last);
    }
    // Less than this is not worth waking a thread for.
    constexpr std::size_t least_batches_each = 8;
    std::vector<Scratch> rooms(
        std::clamp<std::size_t>(batches.size() / least_batches_each, 1, threads));
    parallel_for(batches.size(), rooms.size(), [&](std::size_t index, std::size_t slot) {
        const std::span<Extent> batch = batches[index];
        const std::uint64_t start = batch.front().address;
        const auto bytes = sys::room_for(rooms[slot], start, batch.back().end() - start);
        read(start, bytes);
        for (Extent& extent : batch) {
            extent.digest = digest_of(bytes.subspan(extent.address - start, extent.size));
        }
    });
}

Extents settle(Extents records, const Surroundings& surroundings) {
    std::ranges::sort(records, {}, &Extent::address);
    forget_doubtful_digests(records, surroundings.unused);
    const std::vector<FileRange> written = united(records);
    std::erase_if(records, is_unhashed);

    FileRanges done = surroundings.unused;
    for (const FileRange& range : united(records)) {
        done.add(range);
    }
    const auto add_missing = [&](std::span<const FileRange> ranges, std::uint64_t digest) {
        for (const FileRange& range : ranges) {
            for (const FileRange& part : done.missing(range)) {
                const std::uint64_t most = digest == Extent::zeros ? part.size : extent_bytes;
                for (std::uint64_t at = part.address; at < part.end(); at += most) {
                    records.push_back({{at, std::min(most, part.end() - at)}, digest});
                }
                done.add(part);
            }
        }
    };
    const auto hashed = static_cast<std::ptrdiff_t>(records.size());
    add_missing(surroundings.kept, Extent::unhashed);
    add_missing(written, Extent::unhashed);
    add_missing(surroundings.zeros, Extent::zeros);
    std::ranges::sort(records.begin() + hashed, records.end(), {}, &Extent::address);
    std::ranges::inplace_merge(records, records.begin() + hashed, {}, &Extent::address);
    return records;
}

void read_back(std::span<Extent> extents, std::size_t threads, const Read& read) {
    Extents missing;
    std::ranges::copy_if(extents, std::back_inserter(missing), is_unhashed);
    hash_extents(missing, threads, read);
    auto next = missing.begin();
    for (Extent& extent : extents) {
        extent = is_unhashed(extent) ? *next++ : extent;
    }
}

}  // namespace cistern::seal

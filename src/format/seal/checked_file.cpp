#include "format/seal/checked_file.hpp"

#include "base/sys/fetch.hpp"
#include "base/sys/pieces.hpp"
#include "format/seal/read_back.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace cistern::seal {
namespace {

/// A sound extent of which this thread has needed only a part. Reads that lie near each other in
/// the file need the rest next.
struct Edge {
    std::uint64_t table = 0;
    std::uint64_t address = 0;
    Scratch room;
};
thread_local std::array<Edge, 16> edges;  ///< The latest first.

bool matches(const Extent& extent, std::span<const iovec> pieces) {
    if (pieces.size() == 1 || extent.is_zeros()) {
        return std::ranges::all_of(pieces,
                                   [&](auto& each) { return extent.matches(sys::bytes_in(each)); });
    }
    thread_local Digester digester;
    for (const iovec& piece : pieces) {
        digester.add(sys::bytes_in(piece));
    }
    return digester.finish() == extent.digest;
}

}  // namespace

void CheckedFile::read(std::uint64_t address, std::span<std::byte> bytes) const {
    iovec piece{bytes.data(), bytes.size()};
    read(address, std::span(&piece, 1));
}

// Whole extents go straight to their destination, and are hashed there.
void CheckedFile::read(std::uint64_t address, std::span<iovec> pieces) const {
    if (table_ == nullptr) {
        sys::fetch(file_, address, pieces);
        return;
    }
    const FileRange range{address, sys::size_of(pieces)};
    sys::PieceCursor destination(pieces);
    Extents batch;
    const auto finish_batch = [&] {
        if (!batch.empty()) {
            read_batch(batch, destination.take(batch.back().end() - batch.front().address));
            batch.clear();
        }
    };
    const auto deliver = [&](const Extent& extent) {
        const FileRange part = overlap_of(extent, range);
        if (part.size == extent.size || extent.is_zeros()) {
            batch.push_back({part, extent.digest});
            if (part.end() - batch.front().address >= batch_bytes) {
                finish_batch();
            }
            return;
        }
        finish_batch();
        const std::byte* from = whole(extent).data() + (part.address - extent.address);
        for (const iovec& piece : destination.take(part.size)) {
            std::memcpy(piece.iov_base, from, piece.iov_len);
            from += piece.iov_len;
        }
    };
    table_->cover(range, std::cref(deliver));
    finish_batch();
}

void CheckedFile::read_batch(std::span<const Extent> extents, std::span<const iovec> pieces) const {
    std::vector<iovec> unfilled(pieces.begin(), pieces.end());
    sys::fetch(file_, extents.front().address, unfilled);
    sys::PieceCursor filled(pieces);
    for (const Extent& extent : extents) {
        if (!matches(extent, filled.take(extent.size))) {
            refuse(extent);
        }
    }
}

ByteSpan CheckedFile::whole(const Extent& extent) const {
    const auto is_wanted = [&](const Edge& edge) {
        return edge.table == table_->serial() && edge.address == extent.address;
    };
    const auto found = std::find_if(edges.begin(), edges.end() - 1, is_wanted);
    std::rotate(edges.begin(), found, found + 1);
    Edge& edge = edges.front();
    const auto bytes = sys::room_for(edge.room, extent.address, extent_bytes).first(extent.size);
    if (!is_wanted(edge)) {
        edge.table = 0;
        file_.read(extent.address, bytes);
        if (!extent.matches(bytes)) {
            refuse(extent);
        }
        edge.table = table_->serial();
        edge.address = extent.address;
    }
    return bytes;
}

bool CheckedFile::is_sound(const Extent& extent) const {
    Scratch room;
    for (const FileRange& data :
         extent.is_zeros() ? file_.written_parts(extent) : std::vector<FileRange>{extent}) {
        for (std::uint64_t at = data.address; at < data.end(); at += batch_bytes) {
            const auto bytes = sys::room_for(room, at, std::min(batch_bytes, data.end() - at));
            file_.read(at, bytes);
            if (!extent.matches(bytes)) {
                return false;
            }
        }
    }
    return true;
}

FileRanges CheckedFile::find_damage(std::span<const FileRange> ranges, std::size_t threads) const {
    constexpr std::size_t extents_at_once = 16 * KiB;
    FileRanges sound;
    Extents waiting;
    const auto check_waiting = [&] {
        Extents found = waiting;
        hash_extents(found, threads, [&](auto address, auto bytes) { file_.read(address, bytes); });
        for (std::size_t index = 0; index < found.size(); ++index) {
            if (found[index].digest == waiting[index].digest) {
                sound.add(found[index]);
            }
        }
        waiting.clear();
    };
    std::uint64_t last_address = 0;  // Neighbouring ranges may share an extent.
    for (const FileRange& range : ranges) {
        table_->for_each(range, [&](const Extent& extent) {
            if (extent.is_zeros()) {
                if (const FileRange part = overlap_of(extent, range);
                    is_sound({part, Extent::zeros})) {
                    sound.add(part);
                }
            } else if (extent.is_hashed() &&
                       std::exchange(last_address, extent.address) != extent.address) {
                waiting.push_back(extent);
            }
            if (waiting.size() == extents_at_once) {
                check_waiting();
            }
        });
    }
    check_waiting();
    FileRanges damaged;
    for (const FileRange& range : ranges) {
        for (const FileRange& part : sound.missing(range)) {
            damaged.add(part);
        }
    }
    return damaged;
}

}  // namespace cistern::seal

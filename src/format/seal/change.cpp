#include "format/seal/change.hpp"

#include "base/threads.hpp"

#include <algorithm>

namespace cistern::seal {

Change::Change(const sys::File& file, std::uint64_t size, Seal seal, Trust trust)
    : file_(file), seal_(std::move(seal)), trust_(trust), keeps_table_(seal_.table != nullptr) {
    const std::uint64_t end = std::min(seal_.end(), size);
    open_.add({0, seal_.start()});
    open_.add(range_from(seal_.table ? end : 0));
    surroundings_.kept = {{end, size - end}};
    surroundings_.zeros = {range_from(size)};
}

void Change::read_unchecked(std::uint64_t address, std::span<std::byte> bytes) const {
    const std::size_t stored = file_.is_open() ? file_.read_some(address, bytes) : 0;
    std::ranges::fill(bytes.subspan(stored), std::byte{0});
}

template <class ReadPart>
void Change::read_with(std::uint64_t address, std::span<std::byte> bytes,
                       const ReadPart& read_part) const {
    std::size_t done = 0;
    for (const FileRange& part : open_.missing({address, bytes.size()})) {
        read_unchecked(address + done, bytes.first(part.address - address).subspan(done));
        read_part(part, bytes.subspan(part.address - address, part.size));
        done = part.end() - address;
    }
    read_unchecked(address + done, bytes.subspan(done));
}

void Change::read(std::uint64_t address, std::span<std::byte> bytes) const {
    try {
        read_with(address, bytes,
                  [&](FileRange part, auto room) { checked().read(part.address, room); });
    } catch (const FormatError&) {
        read_unchecked(address, bytes);
        if (!has_own_checksum(bytes) ||
            (trust_ == Trust::nothing && !seal_.table->has_lost(address))) {
            throw;
        }
    }
}

void Change::read_what_is_sound(std::uint64_t address, std::span<std::byte> bytes) const {
    if (trust_ != Trust::nothing) {
        return read_unchecked(address, bytes);
    }
    constexpr std::byte all_ones{0xff};
    read_with(address, bytes, [&](FileRange closed, std::span<std::byte> room) {
        std::ranges::fill(room, all_ones);
        for_each_closed(closed, [&](const Extent& extent, FileRange part) {
            const std::span<std::byte> own = room.subspan(part.address - closed.address, part.size);
            try {
                extent.digest == Extent::unhashed ? read_unchecked(part.address, own)
                                                  : checked().read(part.address, own);
            } catch (const FormatError&) {
                std::ranges::fill(own, all_ones);
            }
        });
    });
}

void Change::for_each_closed(FileRange range,
                             const std::function<void(const Extent&, FileRange)>& visit) const {
    for (const FileRange& closed : open_.missing(range)) {
        seal_.table->for_each(
            closed, [&](const Extent& extent) { visit(extent, overlap_of(extent, closed)); });
    }
}

void Change::open_if_sound(const Extent& extent) {
    if (extent.digest != Extent::unhashed && checked().is_sound(extent)) {
        open_.add(extent);
        cleared_.add(extent);
        surroundings_.kept.push_back(extent);
    }
}

void Change::patch(FileRange range) {
    for_each_closed(range, [&](const Extent& extent, FileRange part) {
        if (!extent.is_zeros()) {
            return open_if_sound(extent);
        }
        // In whole steps, or each row that is appended would get an extent of its own.
        const std::uint64_t start = part.address - (part.address - extent.address) % extent_bytes;
        const std::uint64_t steps = format::decode::units_for(part.end() - start, extent_bytes);
        for (const FileRange& zeros :
             open_.missing(overlap_of({start, steps * extent_bytes}, extent))) {
            open_if_sound({zeros, Extent::zeros});
        }
    });
}

void Change::clear(FileRange range) {
    for_each_closed(range, [&](const Extent& extent, FileRange part) {
        if (extent.is_hashed() && part.size < extent.size) {
            open_if_sound(extent);
        }
    });
    for (const FileRange& closed : open_.missing(range)) {
        cleared_.add(closed);
        open_.add(closed);
    }
}

void Change::replace(FileRange range) {
    const std::vector<FileRange> closed = open_.missing(range);
    clear(range);
    std::ranges::copy(closed, std::back_inserter(surroundings_.kept));
}

void Change::note_free(FileRange range) {
    open_.add(range);
    surroundings_.kept.push_back(range);
}

void Change::stop_checking(FileRange range) {
    for_each_closed(range, [&](const Extent& extent, FileRange part) {
        open_.add(extent.is_hashed() ? FileRange(extent) : part);
    });
    open_.add(range);
}

void Change::open_all() {
    patch(range_from(0));
    keeps_table_ = false;
}

void Change::drop_damaged() {
    if (!seal_.table) {
        return;
    }
    const FileRanges damaged =
        checked().find_damage(open_.missing(range_from(0)), default_threads());
    for (const FileRange& range : damaged.list()) {
        seal_.table->for_each(range, [&](const Extent& extent) {
            if (extent.digest != Extent::unhashed) {
                cleared_.add(overlap_of(extent, range));
            }
        });
    }
}

Extents Change::settle(Extents records, const FileRanges& free, FileRange body) {
    surroundings_.unused = free;
    surroundings_.unused.add(range_from(body.end()));
    for (const FileRange& range : surroundings_.unused.list()) {
        clear(range);
    }
    for (const Extent& record : records) {
        clear(record);
    }
    surroundings_.unused.add({0, body.address});
    return seal::settle(std::move(records), surroundings_);
}

PageRefs Change::update_table(const TableWriter& writer, std::span<const Extent> added) {
    for (const Extent& extent : added) {
        cleared_.add(extent);
    }
    return writer.update(*seal_.table, cleared_, added);
}

}  // namespace cistern::seal

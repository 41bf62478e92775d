#include "hdf5/free_list.hpp"

#include "hdf5/driver.hpp"

#include <algorithm>
#include <array>

namespace cistern::h5 {
namespace {

using journal::word_at;
using journal::word_bytes;
using Ranges = std::vector<FileRange>;

constexpr std::string_view find_free_space = "find the free space";

// The list is an address and a size for each range, then their number, a signature and a checksum.
constexpr std::uint64_t signature = 0x454552464e545343;  // "CSTNFREE"
constexpr std::size_t entry_bytes = 2 * word_bytes;
constexpr std::size_t tail_bytes = 3 * word_bytes;

/// Small ranges are listed only among the first so many, by size. They may never be filled, and
/// would make the list, and so each commit, grow with the file.
constexpr std::size_t always_listed = 128;
constexpr std::uint64_t small_bytes = 1 * KiB;

std::vector<std::byte> encode(const Ranges& ranges, std::uint64_t address) {
    std::vector<std::byte> bytes;
    for (const FileRange& range : ranges) {
        journal::append_words(bytes, {range.address, range.size});
    }
    journal::append_words(bytes, {ranges.size(), signature});
    journal::append_checksum(bytes, 0, address);
    return bytes;
}

/// The list that ends at `end`. Moves `end` to its start.
Ranges decode(const Image& image, std::uint64_t& end) {
    std::array<std::byte, tail_bytes> tail{};
    if (end < tail.size()) {
        return {};
    }
    image.read(end - tail.size(), tail);
    const std::uint64_t count = word_at(tail, 0);
    if (word_at(tail, 1) != signature || count > (end - tail.size()) / entry_bytes) {
        return {};
    }
    std::vector<std::byte> bytes(count * entry_bytes + tail.size());
    const std::uint64_t start = end - bytes.size();
    image.read(start, bytes);
    if (!journal::has_valid_checksum(bytes, start)) {
        return {};
    }
    Ranges ranges;
    for (std::size_t index = 0; index < count; ++index) {
        ranges.push_back({word_at(bytes, 2 * index), word_at(bytes, 2 * index + 1)});
        if (ranges.back().address > start || ranges.back().size > start - ranges.back().address) {
            return {};
        }
    }
    end = start;
    return ranges;
}

bool is_managed_by_hdf5(hid_t file) {
    const Properties creation(check(H5Fget_create_plist(file), find_free_space));
    H5F_fspace_strategy_t strategy{};
    hbool_t persists = false;
    check(H5Pget_file_space_strategy(creation, &strategy, &persists, nullptr), find_free_space);
    return persists || strategy == H5F_FSPACE_STRATEGY_PAGE;
}

/// Adds what HDF5 has freed since it opened the file.
void add_freed_space(hid_t file, FileRanges& free) {
    const auto count =
        check(H5Fget_free_sections(file, H5FD_MEM_DEFAULT, 0, nullptr), find_free_space);
    if (count == 0) {
        return;
    }
    std::vector<H5F_sect_info_t> sections(static_cast<std::size_t>(count));
    check(H5Fget_free_sections(file, H5FD_MEM_DEFAULT, sections.size(), sections.data()),
          find_free_space);
    hsize_t user_block = 0;  // HDF5's addresses count from its end.
    check(H5Pget_userblock(Properties(check(H5Fget_create_plist(file), find_free_space)),
                           &user_block),
          find_free_space);
    for (const H5F_sect_info_t& section : sections) {
        free.add({user_block + section.addr, section.size});
    }
}

void drop_small_ranges(Ranges& ranges) {
    std::ranges::stable_sort(ranges, std::greater(), &FileRange::size);
    while (ranges.size() > always_listed && ranges.back().size < small_bytes) {
        ranges.pop_back();
    }
}

}  // namespace

void load_free_list(hid_t file, journal::Journal* journal) {
    if (is_managed_by_hdf5(file)) {
        return;
    }
    AddressSpace& space = address_space_of(file);
    std::uint64_t end = space.end();
    FileRanges free;
    for (const FileRange& range : decode(*image_of(file), end)) {
        free.add(range);
        if (journal != nullptr) {
            journal->ignore(range);
        }
    }
    // Overwriting the list before the commit would bar the file to viewers that long.
    space.start_reusing(std::move(free), {end, space.end() - end});
}

Ranges close_with_free_list(File file) {
    AddressSpace& space = address_space_of(file);
    if (!space.is_reusing()) {
        file.close();
        return {};
    }
    // Some metadata gets its address only as it is written.
    check(H5Fflush(file, H5F_SCOPE_LOCAL), "write the metadata");
    FileRanges free = space.stop_reusing();
    add_freed_space(file, free);
    Ranges ranges = free.list();
    std::uint64_t start = space.end();
    if (!ranges.empty() && ranges.back().end() == start) {
        start = ranges.back().address;
        ranges.pop_back();
    }
    const std::shared_ptr<Image> image = image_of(file);
    for (const FileRange& range : ranges) {
        image->forget(range.address, range.size);
    }
    drop_small_ranges(ranges);

    // Even an empty list is written, so that the file can never end in an older one.
    const std::vector<std::byte> list = encode(ranges, start);
    space.set_end(start + list.size());
    file.close();  // Puts that end in the superblock.

    // HDF5 moves the end back if it has freed the bytes just before it, which the list was to take.
    const auto is_used = [&](FileRange range) {
        return image->has_changes(range.address, range.size);
    };
    if (image->size() != start + list.size() || std::ranges::any_of(ranges, is_used)) {
        return {};
    }
    image->write(start, list);
    return ranges;
}

}  // namespace cistern::h5

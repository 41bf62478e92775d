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

}  // namespace

std::uint64_t free_list_bytes(std::span<const FileRange> ranges) noexcept {
    return ranges.size() * entry_bytes + tail_bytes;
}

std::vector<std::byte> encode_free_list(std::span<const FileRange> ranges, std::uint64_t address) {
    std::vector<std::byte> bytes;
    for (const FileRange& range : ranges) {
        journal::append_words(bytes, {range.address, range.size});
    }
    journal::append_words(bytes, {ranges.size(), signature});
    journal::append_checksum(bytes, 0, address);
    return bytes;
}

FreeList read_free_list(const Image& image, std::uint64_t end) {
    FreeList none{{}, end};
    std::array<std::byte, tail_bytes> tail{};
    if (end < tail.size()) {
        return none;
    }
    image.read_unchecked(end - tail.size(), tail);
    const std::uint64_t count = word_at(tail, 0);
    if (word_at(tail, 1) != signature || count > (end - tail.size()) / entry_bytes) {
        return none;
    }
    std::vector<std::byte> bytes(count * entry_bytes + tail.size());
    FreeList list{{}, end - bytes.size()};
    image.read_unchecked(list.address, bytes);
    if (!journal::has_valid_checksum(bytes, list.address)) {
        return none;
    }
    for (std::size_t index = 0; index < count; ++index) {
        const FileRange range{word_at(bytes, 2 * index), word_at(bytes, 2 * index + 1)};
        if (range.address > list.address || range.size > list.address - range.address) {
            return none;
        }
        list.ranges.push_back(range);
    }
    return list;
}

Ranges listed_ranges(const FileRanges& free) {
    Ranges ranges = free.list();
    std::ranges::stable_sort(ranges, std::greater(), &FileRange::size);
    while (ranges.size() > always_listed && ranges.back().size < small_bytes) {
        ranges.pop_back();
    }
    return ranges;
}

void protect_seal(hid_t file) {
    seal::Change& change = image_of(file)->change();
    if (is_managed_by_hdf5(file)) {
        change.open_all();  // HDF5 may move the end back to where it last was, and over the table.
    } else if (change.keeps_table()) {
        // Overwriting the trailer before the commit would bar the file to viewers that long.
        address_space_of(file).set_end(change.old_seal().end() + seal::trailer_bytes);
    }
}

void load_free_list(hid_t file, journal::Journal* journal) {
    const std::uint64_t end = address_space_of(file).end();
    protect_seal(file);
    if (is_managed_by_hdf5(file)) {
        return;
    }
    AddressSpace& space = address_space_of(file);
    const std::shared_ptr<Image> image = image_of(file);
    const FreeList list = read_free_list(*image, end);
    FileRanges free;
    for (const FileRange& range : list.ranges) {
        free.add(range);
        image->change().note_free(range);
        if (journal != nullptr) {
            journal->ignore(range);
        }
    }
    // The list is withheld for the same reason as the trailer.
    space.start_reusing(std::move(free), {list.address, space.end() - list.address});
}

std::optional<FileRanges> close_edit(File file) {
    AddressSpace& space = address_space_of(file);
    if (!space.is_reusing()) {
        file.close();
        return std::nullopt;
    }
    // Some metadata gets its address only as it is written.
    check(H5Fflush(file, H5F_SCOPE_LOCAL), "write the metadata");
    FileRanges free = space.stop_reusing();
    add_freed_space(file, free);
    const std::shared_ptr<Image> image = image_of(file);
    for (const FileRange& range : free.list()) {
        image->forget(range.address, range.size);
    }
    file.close();
    // As it closes the file, HDF5 may still take some of that space, or move the end back over it.
    image->for_each_change([&](std::uint64_t address, seal::ByteSpan bytes) {
        free.remove({address, bytes.size()});
    });
    free.remove(range_from(image->size()));
    return free;
}

}  // namespace cistern::h5

#include "hdf5/image.hpp"

#include "format/journal/recovery.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace cistern::h5 {
namespace {

std::uint64_t end_of(const auto& change) { return change.first + change.second.size(); }

/// The first change that ends after `address`.
auto first_after(auto& changes, std::uint64_t address) {
    const auto next = changes.upper_bound(address);
    return next != changes.begin() && end_of(*std::prev(next)) > address ? std::prev(next) : next;
}

std::filesystem::path absolute_path_of(const sys::File& file) {
    std::error_code ignored;  // The relative path still works where it is.
    return !file.is_open() || file.path().is_absolute()
               ? file.path()
               : std::filesystem::current_path(ignored) / file.path();
}

/// libhdf5 tells best what is wrong with a file that has no superblock.
seal::Seal seal_of(const sys::File& file, std::uint64_t size, seal::Trust trust) {
    const auto pages = std::make_shared<const format::decode::PagedSource>(
        size, [&file](std::uint64_t at, std::span<std::byte> bytes) { file.read(at, bytes); });
    seal::Seal found;
    try {
        found.superblock = format::decode::read_superblock(*pages);
    } catch (const FormatError&) {
        return found;
    }
    return trust == seal::Trust::everything ? found : seal::find_seal(pages);
}

}  // namespace

Image::Image(sys::File base, seal::Trust trust)
    : base_(std::move(base)),
      first_identity_(base_.is_open() ? base_.identity() : sys::Identity()),
      absolute_path_(absolute_path_of(base_)),
      size_(base_.is_open() ? journal::view_last_commit(base_, first_identity_) : 0),
      change_(base_, size_, seal_of(base_, size_, trust), trust) {}

void Image::resize(std::uint64_t size) {
    forget(size, std::numeric_limits<std::uint64_t>::max() - size);
    size_ = size;
}

template <class ReadBase>
void Image::read_with(std::uint64_t address, std::span<std::byte> bytes,
                      const ReadBase& read_base) const {
    for (auto change = first_after(changes_, address); !bytes.empty();) {
        std::size_t count = bytes.size();
        if (change != changes_.end() && change->first <= address) {
            count = std::min<std::uint64_t>(count, end_of(*change) - address);
            std::copy_n(change->second.data() + (address - change->first), count, bytes.data());
            ++change;
        } else {
            if (change != changes_.end()) {
                count = std::min<std::uint64_t>(count, change->first - address);
            }
            read_base(address, bytes.first(count));
        }
        address += count;
        bytes = bytes.subspan(count);
    }
}

void Image::read(std::uint64_t address, std::span<std::byte> bytes) const {
    read_with(address, bytes, std::bind_front(&seal::Change::read, &change_));
}

void Image::read_what_is_sound(std::uint64_t address, std::span<std::byte> bytes) const {
    read_with(address, bytes, std::bind_front(&seal::Change::read_what_is_sound, &change_));
}

void Image::read_unchecked(std::uint64_t address, std::span<std::byte> bytes) const {
    read_with(address, bytes, std::bind_front(&seal::Change::read_unchecked, &change_));
}

std::vector<std::byte> Image::bytes_at(std::uint64_t address, std::uint64_t size) const {
    std::vector<std::byte> bytes(std::min(size, size_ - std::min(address, size_)));
    if (!bytes.empty()) {
        read(address, bytes);
    }
    return bytes;
}

void Image::write(std::uint64_t address, std::span<const std::byte> bytes) {
    auto change = first_after(changes_, address);
    while (!bytes.empty()) {
        std::size_t count = bytes.size();
        if (change != changes_.end() && change->first <= address) {
            count = std::min<std::uint64_t>(count, end_of(*change) - address);
            std::copy_n(bytes.data(), count, change->second.data() + (address - change->first));
            ++change;
        } else {
            if (change != changes_.end()) {
                count = std::min<std::uint64_t>(count, change->first - address);
            }
            changes_.try_emplace(change, address, bytes.data(), bytes.data() + count);
        }
        address += count;
        bytes = bytes.subspan(count);
        size_ = std::max(size_, address);
    }
}

void Image::stand_in(std::uint64_t address, std::span<const std::byte> bytes) {
    write(address, bytes);
    stand_ins_.push_back({address, bytes.size()});
}

void Image::drop_stand_ins() {
    for (const FileRange& range : std::exchange(stand_ins_, {})) {
        forget(range.address, range.size);
    }
}

void Image::for_each_change(const std::function<void(std::uint64_t, seal::ByteSpan)>& visit) const {
    for (const auto& [address, bytes] : changes_) {
        visit(address, bytes);
    }
}

bool Image::has_changes(std::uint64_t address, std::uint64_t size) const {
    const auto change = first_after(changes_, address);
    return change != changes_.end() && change->first < address + size;
}

void Image::forget(std::uint64_t address, std::uint64_t size) {
    const std::uint64_t end = address + size;
    auto change = first_after(changes_, address);
    while (size > 0 && change != changes_.end() && change->first < end) {
        std::vector<std::byte>& bytes = change->second;
        if (end_of(*change) > end) {
            changes_.try_emplace(end, bytes.data() + (end - change->first),
                                 bytes.data() + bytes.size());
        }
        if (change->first < address) {
            bytes.resize(address - change->first);
            ++change;
        } else {
            change = changes_.erase(change);
        }
    }
}

/// Changes that follow each other without a gap go in one call.
void Image::write_changes(const sys::File& file) const {
    std::vector<iovec> pieces;
    for (auto change = changes_.begin(); change != changes_.end();) {
        const std::uint64_t start = change->first;
        pieces.clear();
        for (std::uint64_t end = start; change != changes_.end() && change->first == end;
             ++change) {
            pieces.push_back(
                {const_cast<std::byte*>(change->second.data()), change->second.size()});
            end = end_of(*change);
        }
        file.write(start, pieces);
    }
}

void Image::save(const sys::File& file) const {
    // A size that is set reaches the disk before the file's name does. One that comes from writing
    // may not, and a power cut could then take just the trailer of its seal.
    file.resize(size_);
    write_changes(file);
}

void Image::save(const sys::File& file, journal::Journal& journal) {
    forget(journal.bar_address(), 1);
    for (const auto& [address, bytes] : changes_) {
        journal.announce({address, bytes.size()});
    }
    journal.set_final_size(size_);
    journal.flush();
    write_changes(file);
}

}  // namespace cistern::h5

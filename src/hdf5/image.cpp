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

/// Changes that follow each other without a gap go in one call.
template <class Iterator>
void write_changes(const sys::File& file, Iterator change, Iterator last) {
    std::vector<iovec> pieces;
    while (change != last) {
        const std::uint64_t start = change->first;
        pieces.clear();
        for (std::uint64_t end = start; change != last && change->first == end; ++change) {
            pieces.push_back(
                {const_cast<std::byte*>(change->second.data()), change->second.size()});
            end = end_of(*change);
        }
        file.write(start, pieces);
    }
}

}  // namespace

Image::Image(sys::File base) : base_(std::move(base)) {
    if (!base_.is_open()) {
        return;
    }
    std::error_code ignored;  // The relative path still works where it is.
    absolute_path_ = base_.path().is_absolute()
                         ? base_.path()
                         : std::filesystem::current_path(ignored) / base_.path();
    first_identity_ = base_.identity();
    size_ = journal::view_last_commit(base_, first_identity_);
}

void Image::resize(std::uint64_t size) {
    forget(size, std::numeric_limits<std::uint64_t>::max() - size);
    size_ = size;
}

void Image::read(std::uint64_t address, std::span<std::byte> bytes) const {
    const std::size_t stored = base_.is_open() ? base_.read_some(address, bytes) : 0;
    std::ranges::fill(bytes.subspan(stored), std::byte{0});
    const std::uint64_t end = address + bytes.size();
    for (auto change = first_after(changes_, address);
         change != changes_.end() && change->first < end; ++change) {
        const std::uint64_t start = std::max(address, change->first);
        std::copy_n(change->second.data() + (start - change->first),
                    std::min(end, end_of(*change)) - start, bytes.data() + (start - address));
    }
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

void Image::save(const sys::File& file) const {
    sys::check_size_limit(file.path(), size_);
    write_changes(file, changes_.begin(), changes_.end());
    if (file.identity().size < size_) {
        file.resize(size_);
    }
}

void Image::save(const sys::File& file, journal::Journal& journal) {
    forget(journal.bar_address(), 1);
    for (const auto& [address, bytes] : changes_) {
        journal.announce({address, bytes.size()});
    }
    journal.set_final_size(size_);
    journal.flush();
    save(file);
}

}  // namespace cistern::h5

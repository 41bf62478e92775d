/// \file
/// A file as HDF5 sees it: what is on disk, under the changes that have not been saved.
#pragma once

#include "format/journal/journal.hpp"

#include <map>
#include <memory>
#include <vector>

namespace cistern::h5 {

class Image {
public:
    /// Without a file, it starts empty. If the file has a journal, this is its last commit, and so
    /// is all that is read through `base()`.
    explicit Image(sys::File base = {});

    /// The file on disk, open for reading.
    [[nodiscard]] const sys::File& base() const noexcept { return base_; }

    /// What that file was before any of it was read. If it still is, the image is consistent.
    [[nodiscard]] const sys::Identity& first_identity() const noexcept { return first_identity_; }

    /// Of that file, even if the program has changed its directory since.
    [[nodiscard]] const std::filesystem::path& absolute_path() const noexcept {
        return absolute_path_;
    }

    /// Gives an image that started empty the file into which raw data has been written since.
    void rebase(sys::File base) noexcept { base_ = std::move(base); }

    /// The size that the file has once it is saved.
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
    void resize(std::uint64_t size);

    /// What nobody has written reads as zeros.
    void read(std::uint64_t address, std::span<std::byte> bytes) const;
    /// `size` bytes, or as many as there are from `address` on.
    [[nodiscard]] std::vector<std::byte> bytes_at(std::uint64_t address, std::uint64_t size) const;
    void write(std::uint64_t address, std::span<const std::byte> bytes);

    /// Whether any byte of a range has been written and not saved.
    [[nodiscard]] bool has_changes(std::uint64_t address, std::uint64_t size) const;

    /// Drops the changes in a range that now belongs to raw data.
    void forget(std::uint64_t address, std::uint64_t size);

    /// Writes the changes, and nothing between them, and makes the file at least `size()` long.
    void save(const sys::File& file) const;

    /// The same in place, with all that is overwritten saved in `journal`, ready for its commit.
    void save(const sys::File& file, journal::Journal& journal);

private:
    sys::File base_;
    sys::Identity first_identity_;
    std::filesystem::path absolute_path_;
    std::uint64_t size_ = 0;
    std::map<std::uint64_t, std::vector<std::byte>> changes_;  ///< By address; none overlap.
};

}  // namespace cistern::h5

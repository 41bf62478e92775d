/// \file
/// A file as HDF5 sees it: what is on disk, under the changes that have not been saved.
#pragma once

#include "format/journal/journal.hpp"
#include "format/seal/change.hpp"

#include <map>
#include <memory>
#include <vector>

namespace cistern::h5 {

class Image {
public:
    /// Without a file, it starts empty. If the file has a journal, this is its last commit, and so
    /// is all that is read through `base()`.
    /// \throws FormatError if its journal, or the end of its seal, is damaged.
    explicit Image(sys::File base = {}, seal::Trust trust = seal::Trust::nothing);
    Image(const Image&) = delete;
    Image& operator=(const Image&) = delete;
    ~Image() = default;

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

    /// It must learn of all that is written past the image, before that happens.
    [[nodiscard]] seal::Change& change() noexcept { return change_; }
    [[nodiscard]] const seal::Change& change() const noexcept { return change_; }

    /// What nobody has written reads as zeros. \throws FormatError for bytes that fail the seal.
    void read(std::uint64_t address, std::span<std::byte> bytes) const;
    /// For what may lie past a structure's end, or under its own checksum. Damage reads as all
    /// ones.
    void read_what_is_sound(std::uint64_t address, std::span<std::byte> bytes) const;
    void read_unchecked(std::uint64_t address, std::span<std::byte> bytes) const;
    /// `size` bytes, or as many as there are from `address` on.
    [[nodiscard]] std::vector<std::byte> bytes_at(std::uint64_t address, std::uint64_t size) const;
    void write(std::uint64_t address, std::span<const std::byte> bytes);

    /// As `write`, but neither these bytes nor changes to them outlast `drop_stand_ins`.
    void stand_in(std::uint64_t address, std::span<const std::byte> bytes);
    void drop_stand_ins();

    /// Visits what has been written and not saved, as it was first written.
    void for_each_change(const std::function<void(std::uint64_t, seal::ByteSpan)>& visit) const;

    /// Whether any byte of a range has been written and not saved.
    [[nodiscard]] bool has_changes(std::uint64_t address, std::uint64_t size) const;

    /// Drops the changes in a range that now belongs to raw data.
    void forget(std::uint64_t address, std::uint64_t size);

    /// Writes the changes, and nothing between them, and makes the file `size()` long.
    void save(const sys::File& file) const;

    /// The same in place, with all that is overwritten saved in `journal`, ready for its commit.
    void save(const sys::File& file, journal::Journal& journal);

private:
    /// Takes the changes from the image, and has `read_base` fill the gaps between them.
    template <class ReadBase>
    void read_with(std::uint64_t address, std::span<std::byte> bytes,
                   const ReadBase& read_base) const;
    void write_changes(const sys::File& file) const;

    sys::File base_;
    sys::Identity first_identity_;
    std::filesystem::path absolute_path_;
    std::uint64_t size_ = 0;
    std::map<std::uint64_t, std::vector<std::byte>> changes_;  ///< By address; none overlap.
    std::vector<FileRange> stand_ins_;
    seal::Change change_;
};

}  // namespace cistern::h5

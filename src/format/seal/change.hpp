/// \file
/// Carrying a file's seal through a change, at a cost in proportion to the change.
///
/// What is left of an extent that the change touches must be hashed again. So each such extent is
/// checked first, and *opened* only if it is sound. The rest of a damaged one loses its digest and
/// stays an error: old damage never gets a new seal.
#pragma once

#include "format/seal/checked_file.hpp"
#include "format/seal/checked_source.hpp"
#include "format/seal/read_back.hpp"
#include "format/seal/table_writer.hpp"

namespace cistern::seal {

/// It also serves a file that is only read, or that has no seal yet.
class Change {
public:
    /// `file` has `size` bytes and this seal, and must outlive this.
    Change(const sys::File& file, std::uint64_t size, Seal seal, Trust trust);

    [[nodiscard]] const Seal& old_seal() const noexcept { return seal_; }

    /// Reads the file as it is now. What lies past its end reads as zeros.
    /// \throws FormatError for damaged bytes that have not been replaced.
    void read(std::uint64_t address, std::span<std::byte> bytes) const;
    /// The same, but damaged bytes read as all ones.
    void read_what_is_sound(std::uint64_t address, std::span<std::byte> bytes) const;
    void read_unchecked(std::uint64_t address, std::span<std::byte> bytes) const;

    /// \name Each must come before any of the bytes is written
    /// \{
    /// Some bytes of `range` will change, and the others keep their meaning.
    void patch(FileRange range);
    /// `range` gets new contents.
    void replace(FileRange range);
    /// `range` holds nothing, and has no extents.
    void note_free(FileRange range);
    /// \}

    /// Another process looks after the extents that `range` touches, and may have written there.
    void stop_checking(FileRange range);

    /// For a change that may overwrite the table itself. Reads all of the file, and opens what is
    /// sound. The new seal then shares nothing with the old one.
    void open_all();
    [[nodiscard]] bool keeps_table() const noexcept { return keeps_table_; }

    /// Reads all of the file, and takes each damaged extent out of the seal.
    void drop_damaged();

    /// For a file without a seal: what its first one is to cover, beside all that is written.
    [[nodiscard]] Surroundings& surroundings() noexcept { return surroundings_; }

    /// The extents that the new seal has and the old one lacks. `records` are all that has been
    /// written, or will be: metadata may still be on its way. `free` is all space that is free now,
    /// and HDF5's bytes after the superblock lie in `body`.
    [[nodiscard]] Extents settle(Extents records, const FileRanges& free, FileRange body);

    /// The top pages of the new table. `added` are those extents, after `read_back`.
    /// \pre `keeps_table()`
    [[nodiscard]] PageRefs update_table(const TableWriter& writer, std::span<const Extent> added);

private:
    [[nodiscard]] CheckedFile checked() const noexcept { return {file_, seal_.table.get()}; }
    /// Calls `read_part` for what must be checked, and reads the rest itself.
    template <class ReadPart>
    void read_with(std::uint64_t address, std::span<std::byte> bytes,
                   const ReadPart& read_part) const;
    /// Visits the old extents within `range` that are not open, with the part that they share.
    void for_each_closed(FileRange range,
                         const std::function<void(const Extent&, FileRange)>& visit) const;
    void open_if_sound(const Extent& extent);
    /// Takes `range` out of the old seal, and keeps what shares an extent with it.
    void clear(FileRange range);

    const sys::File& file_;
    Seal seal_;
    Trust trust_;
    bool keeps_table_;
    FileRanges open_;     ///< What the old seal says nothing about, or no longer.
    FileRanges cleared_;  ///< Where it loses extents.
    Surroundings surroundings_;
};

}  // namespace cistern::seal

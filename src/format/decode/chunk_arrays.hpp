/// \file
/// The fixed and the extensible array, which list chunks by number (specification VII.C and VII.D).
#pragma once

#include "format/decode/file.hpp"

namespace cistern::format::decode {

/// Neighbouring entries of an array, which are all in one block or page.
struct EntryRun {
    std::uint64_t first;
    std::uint64_t end;   ///< `unlimited` if the array has nothing after `first`.
    Piece entries = {};  ///< No bytes if none of them has been written.
};

/// What the two arrays have in common.
class ChunkArray {
public:
    [[nodiscard]] std::size_t entry_bytes() const noexcept { return entry_bytes_; }

protected:
    ChunkArray(const File& file, const Structure& header) noexcept
        : file_(&file), header_(header) {}

    /// Reads the first fields after the header's version.
    void read_entry_format(Cursor& in, bool is_filtered);

    /// The `size` bytes that a block has between the address of its header and its checksum.
    [[nodiscard]] Piece load_block(const Structure& block, std::string_view signature,
                                   std::uint64_t size) const;

    /// The page that has entry `number` of a data block. The block has the entries of `whole`, and
    /// `size` bytes as for `load_block`. Its pages follow it, and their bits in `written` start at
    /// `first_bit`.
    [[nodiscard]] EntryRun load_page(const Structure& block, std::uint64_t size,
                                     const EntryRun& whole, std::uint64_t number, ByteSpan written,
                                     std::uint64_t first_bit) const;

    void set_page_bits(std::size_t bits);
    /// 0 if a data block of so many entries is not cut into pages.
    [[nodiscard]] std::uint64_t pages_for(std::uint64_t entries) const noexcept {
        return entries > page_entries_ ? units_for(entries, page_entries_) : 0;
    }

    const File* file_;
    Structure header_;

private:
    [[nodiscard]] std::uint64_t block_bytes(const Structure& block, std::uint64_t size) const;

    std::size_t entry_bytes_ = 0;
    std::uint64_t page_entries_ = 0;
};

class FixedArray : public ChunkArray {
public:
    /// \throws FormatError unless it has `count` entries.
    FixedArray(const File& file, std::uint64_t address, bool is_filtered, std::uint64_t count);

    /// The run that has this entry. \pre `number < count`
    [[nodiscard]] EntryRun run_at(std::uint64_t number) const;

private:
    std::uint64_t count_;
    std::uint64_t data_block_ = no_address;
};

/// The first few entries lie in the index block. The rest are in *tiers* of data blocks, each tier
/// with twice the entries of the one before. The index block points to the data blocks of the first
/// tiers, and for each later tier to a secondary block that does.
class ExtensibleArray : public ChunkArray {
public:
    ExtensibleArray(const File& file, std::uint64_t address, bool is_filtered);

    /// The run that has this entry.
    [[nodiscard]] EntryRun run_at(std::uint64_t number) const;

private:
    [[nodiscard]] EntryRun run_in_tier(std::size_t tier, std::uint64_t number, Cursor index) const;

    std::size_t offset_width_ = 0;
    std::uint64_t index_entries_ = 0;
    std::uint64_t least_entries_ = 0;  ///< Of a data block: those of tier 0.
    std::size_t tiers_ = 0;
    std::size_t direct_tiers_ = 0;  ///< Those without a secondary block.
    std::uint64_t end_ = 0;         ///< No entry from here on has been written.
    std::uint64_t index_block_ = no_address;
};

}  // namespace cistern::format::decode

/// \file
/// A fractal heap, which holds links, attributes or shared messages (specification III.G).
///
/// Most objects are *managed*: they lie in direct blocks, which a doubling table of indirect blocks
/// arranges in one range of offsets. A *huge* one lies by itself, and a *tiny* one in its own id.
#pragma once

#include "base/storage.hpp"
#include "format/decode/file.hpp"

namespace cistern::format::decode {

class FractalHeap {
public:
    FractalHeap(const File& file, std::uint64_t address);

    [[nodiscard]] std::size_t id_bytes() const noexcept { return id_bytes_; }
    /// How many times larger than its bytes in the file an object can be.
    [[nodiscard]] std::uint64_t max_expansion() const noexcept;

    [[nodiscard]] Piece find(ByteSpan id) const;

    /// Checks the list of its free space (III.H), which only a writer uses.
    void load_free_space() const;

private:
    /// A direct block or a huge object.
    struct Extent {
        std::uint64_t address = no_address;
        std::uint64_t size = 0;
        std::uint64_t stored_size = 0;  ///< After the filters.
        std::uint32_t skipped = 0;      ///< The filter mask.
    };

    void read_table(Cursor& in);
    [[nodiscard]] bool is_filtered() const noexcept { return !pipeline_.empty(); }
    [[nodiscard]] Piece find_managed(Cursor id) const;
    [[nodiscard]] Piece find_huge(Cursor id) const;
    /// The direct block that has this offset, and the offset at which it starts.
    [[nodiscard]] std::pair<Extent, std::uint64_t> locate(std::uint64_t offset) const;
    [[nodiscard]] Piece load_direct(const Extent& block, std::uint64_t start) const;
    [[nodiscard]] Piece load_extent(const Structure& structure, const Extent& extent) const;
    [[nodiscard]] Extent read_huge_extent(Cursor& in) const;
    void check_place(Cursor& block, std::uint64_t start) const;

    const File* file_;
    Structure header_;
    std::size_t id_bytes_ = 0;
    std::size_t offset_width_ = 0;
    std::size_t length_width_ = 0;
    bool has_checksums_ = false;  ///< In its direct blocks.
    std::uint64_t huge_index_ = no_address;
    std::uint64_t free_space_ = no_address;
    Pipeline pipeline_;

    std::size_t columns_ = 0;
    std::uint64_t first_block_bytes_ = 0;  ///< In the first two rows. Each further row doubles it.
    std::size_t first_row_bits_ = 0;       ///< The first row spans 2 to this power.
    std::size_t direct_rows_ = 0;          ///< Later rows have indirect blocks.
    Extent root_;
    std::size_t root_rows_ = 0;  ///< 0 if the root is a direct block.
};

}  // namespace cistern::format::decode

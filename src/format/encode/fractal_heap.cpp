// A heap's blocks form a table whose rows double in size. Its width and its first size are the
// writer's choice, so we choose them such that all blocks lie in the first row. libhdf5 adds
// further rows when it needs them. No free space is recorded, so it leaves the ends of our blocks
// unused.
#include "format/encode/fractal_heap.hpp"

#include "base/limits.hpp"
#include "format/checksum.hpp"
#include "format/encode/record_tree.hpp"

#include <cistern/error.hpp>

namespace cistern::format {
namespace {

/// An ID is a byte for its kind, then an offset and this length, or the number of a huge object.
constexpr std::size_t length_bytes = 2;
constexpr std::size_t longest_managed = 0xffff;
constexpr std::uint64_t huge_kind = 0x10;
constexpr std::size_t huge_record_bytes = 24;

constexpr std::uint64_t blocks_have_checksums = 0x02;
constexpr std::size_t least_block_bytes = 512;
constexpr std::size_t usual_block_bytes = 4 * KiB;
constexpr std::size_t least_width = 4;
/// Keeps the root, which every look-up reads, at 16 KiB or less.
constexpr std::size_t usual_width = 1024;
constexpr std::size_t longest_row_bytes = 2 * GiB;

class HeapWriter {
public:
    HeapWriter(Output& out, std::size_t id_bytes, std::span<const HeapObject> objects)
        : out_(out), id_bytes_(id_bytes), objects_(objects), ids_(objects.size()) {}

    FractalHeap write() {
        const std::uint64_t huge_tree = write_huge_objects();
        place_managed_objects();
        address_ = out_.address();
        write_header(huge_tree);
        if (blocks_ > 1) {
            write_indirect_block();
        }
        write_direct_blocks();
        return {address_, std::move(ids_)};
    }

private:
    static constexpr std::size_t header_bytes = 146;

    static bool is_huge(const HeapObject& object) { return object.size() > longest_managed; }

    [[nodiscard]] std::size_t offset_bytes() const { return id_bytes_ - 1 - length_bytes; }
    /// A block's signature, version, heap address, offset and checksum.
    [[nodiscard]] std::size_t block_overhead() const { return 17 + offset_bytes(); }

    /// \returns the address of their index.
    std::uint64_t write_huge_objects() {
        Bytes records;
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            if (const HeapObject& object = objects_[i]; is_huge(object)) {
                records.u64(out_.address());
                records.u64(object.size());
                records.u64(++huge_count_);
                ids_[i] = huge_kind | huge_count_ << 8U;
                huge_bytes_ += object.size();
                out_.append(object.head);
                out_.pass(object.tail);
            }
        }
        return huge_count_ == 0 ? no_address
                                : write_record_tree(out_, RecordType::huge_object,
                                                    huge_record_bytes, records.from(0));
    }

    void place_managed_objects() {
        for (const HeapObject& object : objects_) {
            if (!is_huge(object)) {
                managed_bytes_ += object.size();
                longest_ = std::max(longest_, object.size());
            }
        }
        block_bytes_ = std::bit_ceil(
            std::max({least_block_bytes, longest_ + block_overhead(), managed_bytes_ / usual_width,
                      std::min(managed_bytes_ + block_overhead(), usual_block_bytes)}));
        std::size_t used = block_bytes_;
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            if (const HeapObject& object = objects_[i]; !is_huge(object)) {
                if (used + object.size() > block_bytes_) {
                    ++blocks_;
                    used = block_overhead();
                }
                const std::uint64_t offset = (blocks_ - 1) * block_bytes_ + used;
                ids_[i] = (offset | object.size() << (8 * offset_bytes())) << 8U;
                used += object.size();
            }
        }
        width_ = std::bit_ceil(std::max(blocks_, least_width));
        if (width_ * block_bytes_ > longest_row_bytes) {
            throw UsageError("one object's links, or its small attributes, take more than 1 GiB");
        }
    }

    void write_header(std::uint64_t huge_tree) {
        const bool has_row = blocks_ > 1;  // Otherwise the only block is the root.
        const std::size_t spanned_blocks = has_row ? width_ : blocks_;
        const std::size_t start = out_.begin("FRHP");
        out_.u8(0);  // The version.
        out_.u16(id_bytes_);
        out_.u16(0);  // No filters.
        out_.u8(blocks_have_checksums);
        out_.u32(std::max(longest_, usual_block_bytes));  // Longer objects are huge.
        out_.u64(huge_count_);                            // The last number given to one.
        out_.u64(huge_tree);
        out_.u64(spanned_blocks * (block_bytes_ - block_overhead()) - managed_bytes_);  // Free.
        out_.u64(no_address);  // No record of where.
        out_.u64(spanned_blocks * block_bytes_);
        out_.u64(blocks_ * block_bytes_);
        out_.u64(has_row ? blocks_ * block_bytes_ : 0);  // The offset of the next block.
        out_.u64(objects_.size() - huge_count_);
        out_.u64(huge_bytes_);
        out_.u64(huge_count_);
        out_.zeros(16);  // The size and number of "tiny objects", which lie in their IDs.
        out_.u16(width_);
        out_.u64(block_bytes_);
        // The largest direct block. The indirect blocks that come after it must span a whole row.
        out_.u64(std::max(width_ * block_bytes_, 64 * KiB));
        out_.u16(8 * offset_bytes());
        out_.u16(1);  // Rows in a new root.
        out_.u64(blocks_ == 0 ? no_address : address_ + header_bytes);
        out_.u16(has_row ? 1 : 0);
        out_.checksum_from(start);
    }

    std::size_t begin_block(std::string_view signature, std::uint64_t offset) {
        const std::size_t start = out_.begin(signature);
        out_.u8(0);  // The version.
        out_.u64(address_);
        out_.number(offset, offset_bytes());
        return start;
    }

    void write_indirect_block() {
        const std::uint64_t first_block = out_.address() + block_overhead() + 8 * width_;
        const std::size_t start = begin_block("FHIB", 0);
        for (std::size_t block = 0; block < width_; ++block) {
            out_.u64(block < blocks_ ? first_block + block * block_bytes_ : no_address);
        }
        out_.checksum_from(start);
    }

    void write_direct_blocks() {
        auto object = objects_.begin();
        for (std::size_t block = 0; block < blocks_; ++block) {
            const std::size_t start = begin_block("FHDB", block * block_bytes_);
            const std::size_t end = start + block_bytes_;
            out_.u32(0);  // The checksum, which covers the whole block with zeros in its place.
            for (; object != objects_.end(); ++object) {
                if (is_huge(*object)) {
                    continue;
                }
                if (out_.size() + object->size() > end) {
                    break;
                }
                out_.append(object->head);
                out_.append(object->tail);
            }
            out_.zeros(end - out_.size());
            out_.patch(start + block_overhead() - 4, checksum(out_.from(start)), 4);
        }
    }

    Output& out_;
    std::size_t id_bytes_;
    std::span<const HeapObject> objects_;
    std::vector<std::uint64_t> ids_;
    std::uint64_t address_ = 0;

    std::uint64_t huge_count_ = 0;
    std::uint64_t huge_bytes_ = 0;
    std::size_t managed_bytes_ = 0;  ///< Of the objects that are not huge,
    std::size_t longest_ = 0;        ///< and of the longest among them.
    std::size_t block_bytes_ = 0;
    std::size_t blocks_ = 0;
    std::size_t width_ = 0;
};

}  // namespace

FractalHeap write_fractal_heap(Output& out, std::size_t id_bytes,
                               std::span<const HeapObject> objects) {
    return HeapWriter(out, id_bytes, objects).write();
}

}  // namespace cistern::format

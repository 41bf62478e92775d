#include "format/decode/checked_chunks.hpp"

#include "base/codec/fletcher32.hpp"
#include "base/codec/pipeline.hpp"
#include "base/message.hpp"
#include "format/decode/btree1.hpp"

#include <algorithm>

namespace cistern::format::decode {
namespace {

using codec::ChunkLocation;
using codec::digest_of;

/// The most children that a node of a chunk index has room for.
std::size_t chunk_node_capacity(const File& file) {
    constexpr std::size_t usual_half = 32;
    if (file.superblock().extension == no_address) {
        return 2 * usual_half;
    }
    const Object extension(file, file.superblock().extension);
    const std::optional<Piece> body = extension.find(Message::btree_k);
    if (!body) {
        return 2 * usual_half;
    }
    Cursor in = extension.cursor("list of node sizes", *body);
    in.version(0, 0);
    return 2 * std::size_t{in.u16()};
}

/// A search through all of a tree, for what `ChunkIndex` has no need to look at.
class TreeInspection {
public:
    TreeInspection(const File& file, const Shape& shape)
        : file_(file), shape_(shape), capacity_(chunk_node_capacity(file)) {}

    [[nodiscard]] static bool is_passed(ByteSpan /*key*/) { return false; }

    void check(const Btree1::Node& node, ByteSpan /*lower*/, ByteSpan /*upper*/) {
        node.structure.require(node.count <= capacity_, "has a wrong count");
        // libhdf5 takes the last key as an exclusive bound.
        node.structure.require(node.count == 0 || std::ranges::lexicographical_compare(
                                                      offset_in(node.key(node.count - 1)),
                                                      offset_in(node.key(node.count))),
                               "has a last key that is too low");
        const std::size_t entry_bytes = node.key_bytes + file_.widths().address;
        const std::size_t spare_bytes = (capacity_ - node.count) * entry_bytes;
        const Piece all = file_.load(node.structure, 8 + 2 * file_.widths().address +
                                                         node.entries.bytes.size() + spare_bytes);
        check_siblings(node, file_.cursor(node.structure, all.bytes.subspan(8)));
        // A root whose level has been lowered takes its children for chunks.
        const bool hides_nodes = node.level == 0 && node.count > 0 && levels_.size() == 1 &&
                                 text_in(file_.load({"chunk", node.child(0)}, 5).bytes) == "TREE\1";
        has_lost_entries =
            has_lost_entries || hides_nodes || !codec::are_zeros(all.bytes.last(spare_bytes));
    }

    bool visit(ByteSpan key, std::uint64_t address) const {
        const std::vector<std::uint64_t> offset = offset_in(key);
        const Structure chunk{"chunk", address};
        chunk.require(offset.back() == 0, "is off the grid");
        chunk.require(std::equal(shape_.begin(), shape_.end(), offset.begin(), std::greater()),
                      "lies outside the dataset");
        return true;
    }

    /// Whether there are traces of entries that the tree no longer leads to. libhdf5 leaves none.
    bool has_lost_entries = false;

private:
    /// The node of one level that was met last.
    struct Latest {
        std::uint64_t address = no_address;
        std::uint64_t right_sibling = no_address;
    };

    /// With one more axis, which counts the bytes of an element.
    [[nodiscard]] static std::vector<std::uint64_t> offset_in(ByteSpan key) {
        std::vector<std::uint64_t> offset;
        for (std::size_t at = 8; at < key.size(); at += 8) {
            offset.push_back(number_in(key.subspan(at, 8)));
        }
        return offset;
    }

    void check_siblings(const Btree1::Node& node, Cursor siblings) {
        levels_.resize(std::max<std::size_t>(levels_.size(), node.level + 1));
        Latest& latest = levels_[node.level];
        const std::uint64_t left = siblings.pointer();
        siblings.require(latest.address == no_address ||
                             (left == latest.address && latest.right_sibling == siblings.address),
                         "is not between its siblings");
        latest = {siblings.address, siblings.pointer()};
    }

    const File& file_;
    const Shape& shape_;
    std::size_t capacity_;
    std::vector<Latest> levels_;
};

/// Whether `holds` is true of some number that differs from `value` in one of the bits that numbers
/// below `bound` use.
template <class Predicate>
bool is_one_bit_from(std::uint64_t value, std::uint64_t bound, const Predicate& holds) {
    for (std::uint64_t bit = 1; bit != 0 && bit < bound; bit <<= 1U) {
        if (holds(value ^ bit)) {
            return true;
        }
    }
    return false;
}

/// Whether the bytes at `rival` are a sound chunk too, and another one than those at `address`. In
/// a copy of the dataset, an address may differ by one bit by chance; then they are not.
bool is_rival(const File& file, std::uint64_t rival, std::uint64_t address, std::uint64_t size) {
    try {
        const Piece found = file.load({"chunk", rival}, size);
        static_cast<void>(codec::verify(found.bytes));
        return !codec::are_zeros(found.bytes) &&
               !std::ranges::equal(found.bytes, file.load({"chunk", address}, size).bytes);
    } catch (const FormatError&) {
        return false;
    }
}

/// Whether flipping one bit of an entry gives it the digest `wanted`. A wrong size is not looked
/// for: rewriting a chunk may cause it, and if it is damage the chunk does not decode.
bool has_flipped_bit(const File& file, const Dataset& dataset, const Shape& offset,
                     const ChunkLocation& chunk, std::uint64_t wanted) {
    for (std::size_t axis = 0; axis < offset.size(); ++axis) {
        Shape moved = offset;
        if (is_one_bit_from(offset[axis], dataset.space.shape[axis], [&](std::uint64_t position) {
                moved[axis] = position;
                return digest_of(moved, chunk) == wanted;
            })) {
            return true;
        }
    }
    const auto fits_mask = [&](std::uint64_t mask) {
        return digest_of(offset, {chunk.address, chunk.size, static_cast<std::uint32_t>(mask)}) ==
               wanted;
    };
    const std::uint64_t base = file.superblock().position;
    const auto fits_address = [&](std::uint64_t address) {
        return digest_of(offset, {base + address, chunk.size, chunk.skipped}) == wanted &&
               is_rival(file, address, chunk.address - base, chunk.size);
    };
    const std::uint64_t masks = std::uint64_t{1} << dataset.filters.pipeline.size();
    return is_one_bit_from(chunk.skipped, masks, fits_mask) ||
           is_one_bit_from(chunk.address - base, file.end(), fits_address);
}

}  // namespace

bool ends_with_checksum(const Pipeline& pipeline) noexcept {
    return !pipeline.empty() && pipeline.size() <= codec::max_filters &&
           pipeline.back().id == codec::id::fletcher32;
}

CheckedChunks::CheckedChunks(const Object& object, const Dataset& dataset)
    : file_(object.file()),
      dataset_(dataset),
      index_(file_, dataset),
      record_(needs_record() && ends_with_checksum(dataset.filters.pipeline)
                  ? codec::ChunkRecord::parse(object.comment())
                  : std::nullopt),
      is_checked_(record_ ? record_->digests.size() : 0) {}

bool CheckedChunks::needs_record() const noexcept {
    return std::get<Chunked>(dataset_.layout).index == Chunked::Index::btree1 &&
           !dataset_.space.shape.empty();
}

void CheckedChunks::for_each(const Box& box, const ChunkIndex::Visitor& visit) const {
    if (record_) {
        const std::uint64_t rows = std::get<Chunked>(dataset_.layout).shape[0];
        const std::size_t last = record_->section_of(box.offset[0] + box.shape[0] - 1);
        for (std::size_t section = record_->section_of(box.offset[0] - box.offset[0] % rows);
             section <= last; ++section) {
            check_section(section);
        }
    }
    index_.for_each(box, visit);
}

void CheckedChunks::check_section(std::size_t section) const {
    if (is_checked_[section]) {
        return;
    }
    Box rows{Shape::filled(dataset_.space.shape.size(), 0), dataset_.space.shape};
    rows.offset[0] = section * record_->section_rows;
    rows.shape[0] = section + 1 == is_checked_.size() ? unlimited : record_->section_rows;
    std::uint64_t digest = 0;
    index_.for_each(rows, [&](const Shape& offset, const ChunkLocation& chunk) {
        digest += offset[0] >= rows.offset[0] ? digest_of(offset, chunk) : 0;
    });
    if (digest != record_->digests[section]) {
        check();
    }
    is_checked_[section] = true;
}

void CheckedChunks::check() const {
    if (!record_) {
        return;
    }
    const Shape& shape = dataset_.space.shape;
    const Structure tree{"chunk index", std::get<Chunked>(dataset_.layout).address};
    TreeInspection inspection(file_, shape);
    if (tree.address != no_address) {
        Btree1(file_, tree.address, Btree1::Type::chunks, 16 + 8 * shape.size()).walk(inspection);
    }
    codec::ChunkRecord found;
    index_.for_each(
        [&](const Shape& offset, const ChunkLocation& chunk) { found.add(offset, chunk); });
    const std::uint64_t difference = record_->total_digest() - found.total_digest();
    if (found.count < record_->count && inspection.has_lost_entries) {
        tree.damaged(concat("has ", found.count, " chunks, where ", record_->count, " belong"));
    }
    if (difference != 0 && found.count == record_->count &&
        found.stored_bytes == record_->stored_bytes) {
        index_.for_each([&](const Shape& offset, const ChunkLocation& chunk) {
            const std::uint64_t wanted = digest_of(offset, chunk) + difference;
            if (has_flipped_bit(file_, dataset_, offset, chunk, wanted)) {
                tree.damaged(concat("has an entry at ", offset, " that is not as recorded"));
            }
        });
    }
    for (std::atomic<bool>& is_checked : is_checked_) {
        is_checked = true;
    }
}

std::optional<codec::ZeroCheck> CheckedChunks::zero_check() const {
    if (!record_) {
        return std::nullopt;
    }
    return codec::ZeroCheck{dataset_.filters.pipeline.size(), record_->has_zero_chunks};
}

}  // namespace cistern::format::decode

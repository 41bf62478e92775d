#include "format/decode/recorded_chunks.hpp"

#include "base/codec/fletcher32.hpp"
#include "base/codec/pipeline.hpp"
#include "base/message.hpp"
#include "format/decode/btree1.hpp"

#include <algorithm>

namespace cistern::format::decode {
namespace {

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

    bool visit(ByteSpan key, std::uint64_t address) {
        ++chunks;
        const std::vector<std::uint64_t> offset = offset_in(key);
        const Structure chunk{"chunk", address};
        chunk.require(offset.back() == 0, "is off the grid");
        chunk.require(std::equal(shape_.begin(), shape_.end(), offset.begin(), std::greater()),
                      "lies outside the dataset");
        return true;
    }

    std::uint64_t chunks = 0;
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

std::optional<codec::ChunkRecord> record_of(const Object& object, const Dataset& dataset) {
    const Pipeline& pipeline = dataset.filters.pipeline;
    const bool may_have_one = std::get<Chunked>(dataset.layout).index == Chunked::Index::btree1 &&
                              !dataset.space.shape.empty() && !pipeline.empty() &&
                              pipeline.size() <= codec::max_filters &&
                              pipeline.back().id == codec::id::fletcher32;
    return may_have_one ? codec::ChunkRecord::parse(object.comment()) : std::nullopt;
}

void check_tree(const File& file, const Dataset& dataset, const codec::ChunkRecord& record) {
    const Shape& shape = dataset.space.shape;
    const Structure tree{"chunk index", std::get<Chunked>(dataset.layout).address};
    TreeInspection inspection(file, shape);
    if (tree.address != no_address) {
        Btree1(file, tree.address, Btree1::Type::chunks, 16 + 8 * shape.size()).walk(inspection);
    }
    if (inspection.chunks < record.count && inspection.has_lost_entries) {
        tree.damaged(concat("has ", inspection.chunks, " chunks, where ", record.count, " belong"));
    }
}

}  // namespace

std::optional<codec::ZeroCheck> check_recorded_chunks(const Object& object,
                                                      const Dataset& dataset) {
    const std::optional<codec::ChunkRecord> record = record_of(object, dataset);
    if (!record) {
        return std::nullopt;
    }
    check_tree(object.file(), dataset, *record);
    return codec::ZeroCheck{dataset.filters.pipeline.size(), record->has_zero_chunks};
}

}  // namespace cistern::format::decode

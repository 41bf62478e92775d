#include "hdf5/chunk_tree.hpp"

#include "base/codec/bytes.hpp"
#include "base/message.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/fields.hpp"
#include "hdf5/header_message.hpp"

#include <ranges>

namespace cistern::h5 {
namespace {

using codec::ChunkLocation;
using codec::ChunkOffset;

constexpr std::string_view find_index = "find the chunk index";
constexpr std::string_view node_signature = "TREE\1";  // With the type of node that holds chunks.
constexpr std::size_t node_header_bytes = 24;
constexpr std::uint64_t no_address = ~std::uint64_t{0};

bool precedes(ChunkOffset left, ChunkOffset right) noexcept {
    return std::lexicographical_compare(left.begin(), left.end(), right.begin(), right.end());
}

void expect(bool holds, std::string_view symptom) {
    if (!holds) {
        throw_damaged_index(symptom);
    }
}

}  // namespace

void throw_damaged_index(std::string_view symptom) {
    throw FormatError(concat("the index of the chunks is damaged: ", symptom));
}

std::optional<ChunkTree> ChunkTree::of(hid_t dataset, const Shape& chunk) {
    const File file(check(H5Iget_file_id(dataset), find_index));
    const Properties creation(check(H5Fget_create_plist(file), find_index));
    std::size_t address_bytes = 0;
    std::size_t size_bytes = 0;
    unsigned half_capacity = 0;
    hsize_t base = 0;
    hobj_ref_t header = 0;  // A reference is the address of the object's header.
    check(H5Pget_sizes(creation, &address_bytes, &size_bytes), find_index);
    check(H5Pget_istore_k(creation, &half_capacity), find_index);
    check(H5Pget_userblock(creation, &base), find_index);
    if (address_bytes != 8 || size_bytes != 8) {
        return std::nullopt;
    }
    check(H5Rcreate(&header, dataset, ".", H5R_OBJECT, H5I_INVALID_HID), find_index);

    ChunkTree tree;
    tree.image_ = image_of(file);
    tree.chunk_ = chunk;
    tree.base_ = base;
    tree.capacity_ = 2 * std::size_t{half_capacity};
    constexpr unsigned layout_type = 0x08;
    const std::vector<std::byte> message = header_message(*tree.image_, base, header, layout_type);
    Fields layout(message);
    if (!layout.skip("\3\2")) {  // Version 3, chunked.
        return std::nullopt;
    }
    layout.take(1);  // The number of axes.
    if (const std::uint64_t root = layout.number(8); root != no_address) {
        tree.root_ = root;
    }
    return tree;
}

ChunkTree::Node ChunkTree::read_node(std::uint64_t address) const {
    const std::size_t axes = chunk_.size();
    const std::size_t key_bytes = 8 + 8 * (axes + 1);
    const std::vector<std::byte> bytes = bytes_at(
        *image_, base_ + address, node_header_bytes + capacity_ * (key_bytes + 8) + key_bytes);
    Fields fields(bytes);
    expect(fields.skip(node_signature), "a node lacks its signature");
    const std::uint64_t level = fields.number(1);
    const std::size_t count = fields.number(2);
    Node node{address, level, fields.number(8), fields.number(8)};
    expect(count <= capacity_ && (count > 0 || level == 0), "a node has a wrong count");

    node.entries.reserve(count);
    node.keys.reserve((count + 1) * axes);
    for (std::size_t index = 0; count > 0 && index <= count; ++index) {
        const auto size = static_cast<std::uint32_t>(fields.number(4));
        const auto skipped = static_cast<std::uint32_t>(fields.number(4));
        for (std::size_t axis = 0; axis < axes; ++axis) {
            node.keys.push_back(fields.number(8));
        }
        const std::uint64_t byte_in_element = fields.number(8);
        if (index == count) {
            // HDF5 takes the last key as an exclusive bound.
            const bool is_bound = byte_in_element > 0
                                      ? !precedes(key(node, index), key(node, index - 1))
                                      : precedes(key(node, index - 1), key(node, index));
            expect(is_bound || !is_strict_, "a node's last key is too low");
            break;
        }
        expect(index == 0 || precedes(key(node, index - 1), key(node, index)),
               "its keys are out of order");
        expect(byte_in_element == 0 || level > 0 || !is_strict_, "a key is off the grid");
        node.entries.push_back({fields.number(8), size, skipped});
    }
    node.has_spare_bytes = is_strict_ && !codec::are_zeros(fields.rest());
    return node;
}

ChunkTree::Node ChunkTree::read_child(const Node& parent, std::size_t index) const {
    Node child = read_node(parent.entries[index].address);
    expect(child.level + 1 == parent.level && !child.entries.empty(), "a node is out of place");
    const bool is_last = index + 1 == parent.entries.size();
    const ChunkOffset highest = key(child, child.entries.size() - 1);
    expect(!precedes(key(child, 0), key(parent, index)) &&
               (is_last || precedes(highest, key(parent, index + 1))),
           "its keys are out of order");
    if (is_strict_) {
        expect(!precedes(key(parent, index + 1), highest), "its keys are out of order");
        expect((index == 0 || child.left_sibling == parent.entries[index - 1].address) &&
                   (is_last || child.right_sibling == parent.entries[index + 1].address),
               "a node is not between its siblings");
    }
    return child;
}

ChunkLocation ChunkTree::location(const Node& leaf, std::size_t index) const {
    const Entry& entry = leaf.entries[index];
    const std::uint64_t room = image_->size() - base_;
    expect(entry.size > 0, "a chunk's stored size is 0");
    expect(entry.address <= room && entry.size <= room - entry.address,
           "a chunk lies past the file's end");
    return {base_ + entry.address, entry.size, entry.skipped};
}

std::optional<ChunkLocation> ChunkTree::find(ChunkOffset offset) {
    if (!root_) {
        return std::nullopt;
    }
    if (path_.empty()) {
        path_.push_back(read_node(*root_));
    }
    for (std::size_t depth = 0;; ++depth) {
        const Node& node = path_[depth];
        const auto indexes = std::views::iota(std::size_t{0}, node.entries.size());
        const auto is_reached = [&](std::size_t at) { return !precedes(offset, key(node, at)); };
        const auto after = std::ranges::partition_point(indexes, is_reached);
        if (after == indexes.begin()) {
            return std::nullopt;
        }
        const std::size_t index = *std::ranges::prev(after);
        if (node.level == 0) {
            return std::ranges::equal(key(node, index), offset)
                       ? std::optional(location(node, index))
                       : std::nullopt;
        }
        if (path_.size() == depth + 1 || path_[depth + 1].address != node.entries[index].address) {
            Node child = read_child(node, index);
            path_.resize(depth + 1);
            path_.push_back(std::move(child));
        }
    }
}

void ChunkTree::walk(const Node& node, const Rows& rows,
                     const std::function<void(const Node&)>& visit) const {
    visit(node);
    for (std::size_t index = 0; node.level > 0 && index < node.entries.size(); ++index) {
        const bool is_before =
            index + 1 < node.entries.size() && key(node, index + 1)[0] < rows.first;
        const bool is_after = index > 0 && key(node, index)[0] >= rows.end;
        if (!is_before && !is_after) {
            walk(read_child(node, index), rows, visit);
        }
    }
}

void ChunkTree::for_each(const Rows& rows, const Visitor& visit) const {
    if (!root_) {
        return;
    }
    // Also bounds the time that a tree takes in which many entries lead to one node.
    std::vector<std::uint64_t> previous;
    walk(read_node(*root_), rows, [&](const Node& node) {
        if (node.level > 0 || node.entries.empty()) {
            return;
        }
        expect(precedes(previous, key(node, 0)), "its keys are out of order");
        const ChunkOffset last = key(node, node.entries.size() - 1);
        previous.assign(last.begin(), last.end());
        for (std::size_t index = 0; index < node.entries.size(); ++index) {
            const ChunkOffset offset = key(node, index);
            for (std::size_t axis = 0; axis < offset.size(); ++axis) {
                expect(offset[axis] % chunk_[axis] == 0, "a key is off the grid");
            }
            if (offset[0] >= rows.first && offset[0] < rows.end) {
                visit(offset, location(node, index));
            }
        }
    });
}

bool ChunkTree::has_lost_entries() const {
    bool has_trace = false;
    if (root_) {
        walk(read_node(*root_), all_rows, [&](const Node& node) {
            // A root whose level has been lowered takes its children for chunks.
            const bool hides_nodes =
                node.address == root_ && node.level == 0 && !node.entries.empty() &&
                Fields(bytes_at(*image_, base_ + node.entries[0].address, node_header_bytes))
                    .skip(node_signature);
            has_trace = has_trace || node.has_spare_bytes || hides_nodes;
        });
    }
    return has_trace;
}

}  // namespace cistern::h5

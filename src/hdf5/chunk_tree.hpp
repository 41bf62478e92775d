/// \file
/// Reading a version 1 B-tree of chunks from the file's bytes. It is the chunk index of Cistern's
/// files, and of most others. HDF5 1.10 cannot list one in linear time, and no version checks it.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "hdf5/handle.hpp"
#include "hdf5/image.hpp"

#include <functional>
#include <memory>

namespace cistern::h5 {

/// Members throw a `FormatError` for a node that cannot be right.
class ChunkTree {
public:
    using Visitor = std::function<void(codec::ChunkOffset, const codec::ChunkLocation&)>;

    /// Positions along the first axis.
    struct Rows {
        std::uint64_t first;
        std::uint64_t end;
    };
    static constexpr Rows all_rows{0, ~std::uint64_t{0}};

    /// Nothing if the dataset has another kind of index. Its file was opened with `driver_access`,
    /// and has been flushed since the dataset last changed.
    [[nodiscard]] static std::optional<ChunkTree> of(hid_t dataset, const Shape& chunk);

    [[nodiscard]] const Image& image() const noexcept { return *image_; }
    [[nodiscard]] const Shape& chunk() const noexcept { return chunk_; }
    /// The size of the user block, from whose end the file counts its addresses.
    [[nodiscard]] std::uint64_t base() const noexcept { return base_; }

    /// Keeps the nodes on its way, so a neighbour of the last chunk costs no read.
    [[nodiscard]] std::optional<codec::ChunkLocation> find(codec::ChunkOffset offset);

    /// Visits the chunks that start in `rows`, in C order, and reads only the nodes that they need.
    void for_each(const Rows& rows, const Visitor& visit) const;

    /// Also checks the parts of the nodes that Cistern does not need, and other readers do.
    void be_strict() noexcept { is_strict_ = true; }

    /// Whether there are traces of entries that the tree no longer leads to. HDF5 leaves none.
    [[nodiscard]] bool has_lost_entries() const;

private:
    struct Entry {
        std::uint64_t address;  ///< Of a chunk or, above the leaves, of a node.
        std::uint32_t size;
        std::uint32_t skipped;
    };

    struct Node {
        std::uint64_t address;
        std::uint64_t level;
        std::uint64_t left_sibling;
        std::uint64_t right_sibling;
        std::vector<Entry> entries = {};
        /// Each entry's lowest offset, and then a bound on the last one's.
        std::vector<std::uint64_t> keys = {};
        bool has_spare_bytes = false;  ///< Something other than zeros follows the last key.
    };

    ChunkTree() = default;

    [[nodiscard]] codec::ChunkOffset key(const Node& node, std::size_t index) const noexcept {
        return std::span(node.keys).subspan(index * chunk_.size(), chunk_.size());
    }
    [[nodiscard]] Node read_node(std::uint64_t address) const;
    [[nodiscard]] Node read_child(const Node& parent, std::size_t index) const;
    [[nodiscard]] codec::ChunkLocation location(const Node& leaf, std::size_t index) const;
    void walk(const Node& node, const Rows& rows,
              const std::function<void(const Node&)>& visit) const;

    std::shared_ptr<const Image> image_;
    Shape chunk_;
    std::uint64_t base_ = 0;
    std::size_t capacity_ = 0;  ///< The most entries of a node.
    std::optional<std::uint64_t> root_;
    bool is_strict_ = false;
    std::vector<Node> path_;  ///< From the root towards the last chunk that was looked for.
};

/// Throws the `FormatError` for a damaged index.
[[noreturn]] void throw_damaged_index(std::string_view symptom);

}  // namespace cistern::h5

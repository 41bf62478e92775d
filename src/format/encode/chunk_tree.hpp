/// \file
/// The index of a dataset's chunks: a B-tree of version 1, built from the leaves up.
#pragma once

#include "format/encode/dataset_messages.hpp"

namespace cistern::format {

/// The chunks that a dataset has stored.
[[nodiscard]] std::uint64_t chunk_count(const Dataset& dataset) noexcept;

/// A node has room for 2 K children, used or not. This K holds unless the file states another.
inline constexpr std::size_t default_chunk_k = 32;

/// The K for a file that has `chunks` in `trees` datasets. It is smaller than the default where
/// many datasets have few chunks each, since their nodes would be mostly empty.
[[nodiscard]] std::size_t choose_chunk_k(std::uint64_t trees, std::uint64_t chunks);

/// Writes one tree after another, and keeps its buffers between them.
class ChunkTreeWriter {
public:
    explicit ChunkTreeWriter(std::size_t k) noexcept : fanout_(2 * k) {}

    /// Whether the tree of a chunked dataset has more than one node.
    [[nodiscard]] bool is_large(const Dataset& dataset) const noexcept;

    /// Writes the tree of a chunked dataset, unless no chunk is stored.
    /// \throws UsageError if the numbers do not ascend, or leave the grid.
    [[nodiscard]] LayoutIndex write(Output& out, const Dataset& dataset);

private:
    void set_grid(const Dataset& dataset);
    [[nodiscard]] std::uint64_t nodes_for(std::uint64_t children) const noexcept;
    [[nodiscard]] std::size_t node_bytes() const noexcept;
    [[nodiscard]] std::uint64_t write_nodes(Output& out, const Chunked& list);
    void write_leaves(Output& out, const Chunked& list);
    void write_level(Output& out, std::size_t level);
    void write_node(Output& out, std::size_t level, std::span<const Chunk> children,
                    const Chunk* next);
    void move_to(std::uint64_t number);
    void put_key(std::byte* key, const Chunk& chunk, std::uint64_t last_offset);

    std::size_t fanout_;
    Shape chunk_;
    Shape grid_;
    std::uint64_t element_bytes_ = 0;
    std::size_t key_bytes_ = 0;

    Shape offset_;              ///< In elements,
    Shape coordinates_;         ///< and on the grid,
    std::uint64_t number_ = 0;  ///< of the chunk with this number.
    Chunk last_;                ///< Of the whole list.
    std::vector<Chunk> batch_;
    /// For each node of a level: its first chunk, but with the node's address.
    std::vector<Chunk> nodes_;
    std::vector<Chunk> lower_nodes_;
};

}  // namespace cistern::format

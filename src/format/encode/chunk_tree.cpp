#include "format/encode/chunk_tree.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::format {
namespace {

constexpr std::size_t least_k = 4;
constexpr std::uint64_t few_trees = 16;
constexpr std::size_t leaves_per_batch = 64;
constexpr std::size_t node_prefix_bytes = 24;
constexpr std::uint64_t indexes_chunks = 1;

}  // namespace

std::uint64_t chunk_count(const Dataset& dataset) noexcept {
    const auto* const list = std::get_if<Chunked>(&dataset.layout);
    return list == nullptr ? 0 : list->count;
}

std::size_t choose_chunk_k(std::uint64_t trees, std::uint64_t chunks) {
    if (trees <= few_trees) {
        return default_chunk_k;
    }
    const std::uint64_t for_the_mean = (chunks + 2 * trees - 1) / (2 * trees);
    return std::clamp<std::size_t>(std::bit_ceil(for_the_mean), least_k, default_chunk_k);
}

bool ChunkTreeWriter::is_large(const Dataset& dataset) const noexcept {
    return chunk_count(dataset) > fanout_;
}

LayoutIndex ChunkTreeWriter::write(Output& out, const Dataset& dataset) {
    LayoutIndex index;
    if (chunk_count(dataset) > 0) {
        set_grid(dataset);
        index.chunk_tree = write_nodes(out, std::get<Chunked>(dataset.layout));
    }
    return index;
}

/// \returns the root's address.
std::uint64_t ChunkTreeWriter::write_nodes(Output& out, const Chunked& list) {
    if (out.only_counts()) {
        std::uint64_t nodes = list.count;
        do {
            nodes = nodes_for(nodes);
            out.skip(nodes * node_bytes());
        } while (nodes > 1);
    } else {
        write_leaves(out, list);
        for (std::size_t level = 1; nodes_.size() > 1; ++level) {
            write_level(out, level);
        }
    }
    return out.address() - node_bytes();
}

void ChunkTreeWriter::set_grid(const Dataset& dataset) {
    chunk_ = dataset.storage.chunk;
    grid_ = chunk_;
    for (std::size_t axis = 0; axis < chunk_.size(); ++axis) {
        grid_[axis] = (dataset.storage.shape[axis] + chunk_[axis] - 1) / chunk_[axis];
    }
    coordinates_ = Shape::filled(chunk_.size(), 0);
    offset_ = coordinates_;
    number_ = 0;
    element_bytes_ = dataset.type.size();
    // The stored size and the filter mask, an offset for each axis, and one within the element.
    key_bytes_ = 8 + 8 * (chunk_.size() + 1);
}

std::uint64_t ChunkTreeWriter::nodes_for(std::uint64_t children) const noexcept {
    return (children + fanout_ - 1) / fanout_;
}

std::size_t ChunkTreeWriter::node_bytes() const noexcept {
    return node_prefix_bytes + fanout_ * (key_bytes_ + 8) + key_bytes_;
}

void ChunkTreeWriter::write_leaves(Output& out, const Chunked& list) {
    const std::uint64_t grid_chunks = grid_.elements();
    std::uint64_t least_number = 0;
    nodes_.clear();
    batch_.clear();
    for (std::uint64_t done = 0; done < list.count;) {
        const std::size_t kept = batch_.size();
        const std::size_t count = std::min(list.count - done, leaves_per_batch * fanout_);
        batch_.resize(kept + count);
        list.read(done, std::span(batch_).subspan(kept));
        done += count;
        for (const Chunk& chunk : std::span(batch_).subspan(kept)) {
            if (chunk.number < least_number || chunk.number >= grid_chunks) {
                throw UsageError(concat("a chunk's number: expected at least ", least_number,
                                        " and less than ", grid_chunks, ", received ",
                                        chunk.number));
            }
            least_number = chunk.number + 1;
        }
        // A leaf ends with the next one's first key, so the last leaf waits for the next batch.
        std::size_t first = 0;
        for (; first + fanout_ < batch_.size(); first += fanout_) {
            write_node(out, 0, std::span(batch_).subspan(first, fanout_), &batch_[first + fanout_]);
        }
        batch_.erase(batch_.begin(), batch_.begin() + static_cast<std::ptrdiff_t>(first));
    }
    last_ = batch_.back();
    write_node(out, 0, batch_, nullptr);
}

void ChunkTreeWriter::write_level(Output& out, std::size_t level) {
    lower_nodes_.swap(nodes_);
    nodes_.clear();
    std::span<const Chunk> rest = lower_nodes_;
    for (; rest.size() > fanout_; rest = rest.subspan(fanout_)) {
        write_node(out, level, rest.first(fanout_), &rest[fanout_]);
    }
    write_node(out, level, rest, nullptr);
}

/// `next` is the first child of the node's right sibling, if it has one. The nodes of a level lie
/// side by side.
void ChunkTreeWriter::write_node(Output& out, std::size_t level, std::span<const Chunk> children,
                                 const Chunk* next) {
    const std::uint64_t address = out.address();
    out.begin("TREE");
    out.u8(indexes_chunks);
    out.u8(level);
    out.u16(children.size());
    out.u64(nodes_.empty() ? no_address : address - node_bytes());
    out.u64(next == nullptr ? no_address : address + node_bytes());
    for (const Chunk& child : children) {
        std::byte* const entry = out.extend(key_bytes_ + 8);
        put_key(entry, child, 0);
        store(entry + key_bytes_, child.address, 8);
    }
    if (next != nullptr) {
        put_key(out.extend(key_bytes_), *next, 0);
    } else {
        // The least key that is greater than the last chunk's.
        put_key(out.extend(key_bytes_), {.number = last_.number}, element_bytes_);
    }
    out.zeros((fanout_ - children.size()) * (key_bytes_ + 8));
    nodes_.push_back(children.front());
    nodes_.back().address = address;
}

void ChunkTreeWriter::move_to(std::uint64_t number) {
    const std::size_t last = chunk_.size() - 1;
    // Most chunks follow the one before in the same row, and need no division.
    if (number >= number_ && number - number_ < grid_[last] - coordinates_[last]) {
        coordinates_[last] += number - number_;
        offset_[last] = coordinates_[last] * chunk_[last];
    } else {
        std::uint64_t rest = number;
        for (std::size_t axis = last + 1; axis-- > 0; rest /= grid_[axis]) {
            coordinates_[axis] = rest % grid_[axis];
            offset_[axis] = coordinates_[axis] * chunk_[axis];
        }
    }
    number_ = number;
}

void ChunkTreeWriter::put_key(std::byte* key, const Chunk& chunk, std::uint64_t last_offset) {
    move_to(chunk.number);
    store(key, chunk.bytes, 4);
    store(key + 4, chunk.skipped, 4);
    std::byte* field = key + 8;
    for (const std::uint64_t position : offset_) {
        store(field, position, 8);
        field += 8;
    }
    store(field, last_offset, 8);
}

}  // namespace cistern::format

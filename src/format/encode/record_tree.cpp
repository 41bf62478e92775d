#include "format/encode/record_tree.hpp"

namespace cistern::format {
namespace {

constexpr std::size_t small_node_bytes = 512;
constexpr std::size_t large_node_bytes = 2048;
/// A node's signature, version, type and checksum.
constexpr std::size_t node_overhead = 10;
/// How full a node is when libhdf5 splits it, and when it merges it.
constexpr std::uint64_t split_percent = 100;
constexpr std::uint64_t merge_percent = 40;

/// What a parent holds about a child.
struct Pointer {
    std::uint64_t address;
    std::size_t records;        ///< In the node itself.
    std::size_t total_records;  ///< In it and below it.
};

class RecordTreeWriter {
public:
    RecordTreeWriter(Output& out, RecordType type, std::size_t record_bytes,
                     std::span<const std::byte> records)
        : out_(out),
          type_(type),
          record_bytes_(record_bytes),
          records_(records),
          node_bytes_(records.size() + node_overhead <= small_node_bytes ? small_node_bytes
                                                                         : large_node_bytes) {}

    std::uint64_t write() {
        const std::size_t count = records_.size() / record_bytes_;
        capacities_ = {(node_bytes_ - node_overhead) / record_bytes_};
        while (capacities_.back() < count) {
            const std::size_t pointer = 8 + count_width() + total_width(capacities_.size() - 1);
            const std::size_t own =
                (node_bytes_ - node_overhead - pointer) / (record_bytes_ + pointer);
            capacities_.push_back(own + (own + 1) * capacities_.back());
        }
        const std::size_t depth = capacities_.size() - 1;
        const Pointer root = write_subtree(depth, 0, count);

        const std::uint64_t address = out_.address();
        const std::size_t start = begin("BTHD");
        out_.u32(node_bytes_);
        out_.u16(record_bytes_);
        out_.u16(depth);
        out_.u8(split_percent);
        out_.u8(merge_percent);
        out_.u64(root.address);
        out_.u16(root.records);
        out_.u64(root.total_records);
        out_.checksum_from(start);
        return address;
    }

private:
    /// The widths of a pointer's two counts. One to a leaf lacks the second.
    [[nodiscard]] std::size_t count_width() const { return width_for(capacities_.front()); }
    [[nodiscard]] std::size_t total_width(std::size_t child_depth) const {
        return child_depth == 0 ? 0 : width_for(capacities_[child_depth]);
    }

    std::size_t begin(std::string_view signature) {
        const std::size_t start = out_.begin(signature);
        out_.u8(0);  // The version.
        out_.u8(static_cast<std::uint64_t>(type_));
        return start;
    }

    void put_records(std::size_t first, std::size_t count) {
        out_.append(records_.subspan(first * record_bytes_, count * record_bytes_));
    }

    /// \returns the node's address.
    std::uint64_t finish_node(std::size_t start) {
        out_.checksum_from(start);
        out_.zeros(start + node_bytes_ - out_.size());
        return out_.address() - node_bytes_;
    }

    Pointer write_subtree(std::size_t depth, std::size_t first, std::size_t count) {
        if (depth == 0) {
            const std::size_t start = begin("BTLF");
            put_records(first, count);
            return {finish_node(start), count, count};
        }
        // The fewest children that will do, evenly filled. Each is then at least half full, which
        // libhdf5 relies on when it deletes. One record lies between each two of them.
        const std::size_t own = count / (capacities_[depth - 1] + 1);
        std::vector<Pointer> children;
        for (std::size_t child = 0, next = first; child <= own; ++child) {
            const std::size_t share = (count - own + child) / (own + 1);
            children.push_back(write_subtree(depth - 1, next, share));
            next += share + 1;
        }
        const std::size_t start = begin("BTIN");
        for (std::size_t child = 0, next = first; child < own; ++child) {
            next += children[child].total_records;
            put_records(next++, 1);
        }
        for (const Pointer& child : children) {
            out_.u64(child.address);
            out_.number(child.records, count_width());
            out_.number(child.total_records, total_width(depth - 1));
        }
        return {finish_node(start), own, count};
    }

    Output& out_;
    RecordType type_;
    std::size_t record_bytes_;
    std::span<const std::byte> records_;
    std::size_t node_bytes_;
    /// For each depth, the most records in a node and below it. Leaves have depth 0.
    std::vector<std::size_t> capacities_;
};

}  // namespace

std::uint64_t write_record_tree(Output& out, RecordType type, std::size_t record_bytes,
                                std::span<const std::byte> records) {
    return RecordTreeWriter(out, type, record_bytes, records).write();
}

}  // namespace cistern::format

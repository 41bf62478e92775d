#include "format/decode/chunk_index.hpp"

#include "format/decode/btree1.hpp"
#include "format/decode/btree2.hpp"
#include "format/decode/chunk_arrays.hpp"
#include "format/decode/chunk_scan.hpp"

#include <algorithm>

namespace cistern::format::decode {
namespace {

using codec::ChunkLocation;
using Index = Chunked::Index;

/// Compares coordinates as B-trees store them, in 8 bytes each, with others in C order.
template <class Other>
std::strong_ordering compare_stored(ByteSpan stored, std::size_t axes, const Other& other) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
        if (const auto order = number_in(stored.subspan(8 * axis, 8)) <=> other(axis);
            std::is_neq(order)) {
            return order;
        }
    }
    return std::strong_ordering::equal;
}

}  // namespace

/// One call of `for_each`. Its cells have the index's order of axes: `slowest_`, then the others.
class ChunkIndex::Query {
public:
    Query(const ChunkIndex& index, Shape first, Shape last, const Visitor& visit)
        : file_(*index.file_),
          space_(index.space_),
          layout_(index.layout_),
          is_filtered_(index.is_filtered_),
          visit_(visit),
          structure_{"chunk index", layout_.address},
          axes_(layout_.shape.size()),
          slowest_(slowest_axis()),
          scan_(in_index_order(std::move(first)), in_index_order(std::move(last))),
          cell_(layout_.shape),
          offset_(layout_.shape) {}

    void run() {
        switch (layout_.index) {
            case Index::btree1:
                return Btree1(file_, layout_.address, Btree1::Type::chunks, 16 + 8 * axes_)
                    .walk(*this);
            case Index::btree2:
                return scan_btree2();
            case Index::single:
                structure_.require(measure_grid() == 1, "has one chunk, but needs more");
                return report({layout_.address, layout_.single_size, layout_.single_skipped});
            case Index::implicit:
                return scan_implicit();
            case Index::fixed_array:
                return scan_array(FixedArray(file_, layout_.address, is_filtered_, measure_grid()));
            case Index::extensible_array:
                measure_grid();
                return scan_array(ExtensibleArray(file_, layout_.address, is_filtered_));
        }
    }

    /// \name The search in a B-tree of version 1
    /// A key has a chunk's size, its filter mask, and its offset in elements with a final 0.
    /// \{
    [[nodiscard]] bool is_passed(ByteSpan key) const {
        return std::is_lteq(compare_stored(key.subspan(8), axes_, [&](std::size_t axis) {
            return scan_.wanted()[axis] * layout_.shape[axis];
        }));
    }

    void check(const Btree1::Node& node, ByteSpan lower, ByteSpan upper) const {
        const auto is_before = [&](ByteSpan left, ByteSpan right) {
            return std::is_lt(compare_stored(left.subspan(8), axes_, [&](std::size_t axis) {
                return number_in(right.subspan(8 + 8 * axis, 8));
            }));
        };
        bool is_sorted = lower.empty() || !is_before(node.key(0), lower);
        for (std::size_t i = 0; is_sorted && i < node.count; ++i) {
            const ByteSpan next = i + 1 < node.count ? node.key(i + 1) : upper;
            is_sorted = next.empty() || is_before(node.key(i), next);
        }
        node.structure.require(is_sorted, "has chunks that are out of order");
    }

    bool visit(ByteSpan key, std::uint64_t address) {
        Cursor in = file_.cursor(structure_, key);
        const ChunkLocation chunk{address, in.u32(), in.u32()};
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            const std::uint64_t offset = in.number(8);
            in.require(offset % layout_.shape[axis] == 0, "has a chunk that is off the grid");
            cell_[axis] = offset / layout_.shape[axis];
        }
        return offer(chunk);
    }
    /// \}

private:
    [[nodiscard]] std::size_t slowest_axis() const {
        if (layout_.index != Index::extensible_array) {
            return 0;
        }
        const Shape& maxima = space_.max_shape;
        structure_.require(std::ranges::count(maxima, unlimited) == 1, "needs one unlimited axis");
        return static_cast<std::size_t>(std::ranges::find(maxima, unlimited) - maxima.begin());
    }

    [[nodiscard]] Shape in_index_order(Shape numbers) const {
        if (slowest_ > 0) {
            std::rotate(numbers.begin(), numbers.begin() + slowest_,
                        numbers.begin() + slowest_ + 1);
        }
        return numbers;
    }

    /// Gives the visitor the chunk of the wanted cell, and moves on. It comes with its address.
    void report(ChunkLocation chunk) {
        if (chunk.address != no_address) {
            for (std::size_t k = 0; k < axes_; ++k) {
                const std::size_t axis = k == 0 ? slowest_ : k <= slowest_ ? k - 1 : k;
                offset_[axis] = scan_.wanted()[k] * layout_.shape[axis];
                if (!layout_.filters_partial_chunks &&
                    layout_.shape[axis] > space_.shape[axis] - offset_[axis]) {
                    chunk.skipped = ~std::uint32_t{0};
                }
            }
            structure_.require(chunk.size > 0, "has a chunk without bytes");
            chunk.address = file_.position_of({"chunk", chunk.address}, chunk.size);
            visit_(offset_, chunk);
        }
        scan_.advance();
    }

    /// Reports a B-tree's chunk, of `cell_`, if that is wanted. \returns whether more are.
    bool offer(const ChunkLocation& chunk) {
        structure_.require(chunk.address != no_address, "has a chunk without an address");
        if (scan_.skip_to(cell_)) {
            report(chunk);
        }
        return !scan_.is_done();
    }

    /// An address and, with filters, a size and a mask. The size has the room that those leave.
    [[nodiscard]] ChunkLocation read_entry(ByteSpan entry) const {
        Cursor in = file_.cursor(structure_, entry);
        const std::uint64_t address = in.pointer();
        if (!is_filtered_) {
            return {address, layout_.bytes, 0};
        }
        in.require(in.rest().size() > 4, "has entries that are too small");
        return {address, in.number(in.rest().size() - 4), in.u32()};
    }

    /// A record is an entry, and then its cell.
    void scan_btree2() {
        const Btree2 tree(file_, layout_.address,
                          is_filtered_ ? Btree2::Type::filtered_chunks : Btree2::Type::chunks,
                          file_.widths().address + 8 * axes_);
        const std::size_t entry_bytes = tree.record_bytes() - 8 * axes_;
        const auto wanted = [&](std::size_t axis) { return scan_.wanted()[axis]; };
        tree.walk(
            [&](ByteSpan record) {
                return std::is_lt(compare_stored(record.subspan(entry_bytes), axes_, wanted));
            },
            [&](ByteSpan record) {
                for (std::size_t axis = 0; axis < axes_; ++axis) {
                    cell_[axis] = number_in(record.subspan(entry_bytes + 8 * axis, 8));
                }
                return offer(read_entry(record.first(entry_bytes)));
            });
    }

    /// The other indexes number the cells of the largest shape that the dataset can grow to. On an
    /// extensible array's unlimited axis, the present extent will do. \returns their count.
    std::uint64_t measure_grid() {
        grid_ = space_.max_shape;
        if (layout_.index == Index::extensible_array) {
            grid_[slowest_] = space_.shape[slowest_];
        }
        cells_ = 1;
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            grid_[axis] = units_for(grid_[axis], layout_.shape[axis]);
            cells_ = structure_.product(cells_, grid_[axis]);
        }
        grid_ = in_index_order(grid_);
        return cells_;
    }

    [[nodiscard]] std::uint64_t wanted_number() const noexcept {
        std::uint64_t number = 0;
        for (std::size_t k = 0; k < axes_; ++k) {
            number = number * grid_[k] + scan_.wanted()[k];
        }
        return number;
    }

    void skip_to_number(std::uint64_t number) noexcept {
        for (std::size_t k = axes_; k-- > 0; number /= grid_[k]) {
            cell_[k] = number % grid_[k];
        }
        scan_.skip_to(cell_);
    }

    /// All chunks are stored, one after the other.
    void scan_implicit() {
        (void)file_.position_of(structure_, structure_.product(measure_grid(), layout_.bytes));
        while (!scan_.is_done()) {
            report({layout_.address + wanted_number() * layout_.bytes, layout_.bytes, 0});
        }
    }

    template <class Array>
    void scan_array(const Array& array) {
        const std::size_t size = array.entry_bytes();
        Budget budget(file_);
        while (!scan_.is_done()) {
            const EntryRun run = array.run_at(wanted_number());
            const ByteSpan entries = run.entries.bytes;
            budget.spend(structure_, entries.size());
            while (!entries.empty() && !scan_.is_done() && wanted_number() < run.end) {
                report(read_entry(entries.subspan((wanted_number() - run.first) * size, size)));
            }
            if (run.end >= cells_) {
                return;
            }
            skip_to_number(run.end);
        }
    }

    const File& file_;
    const Dataspace& space_;
    const Chunked& layout_;
    bool is_filtered_;
    const Visitor& visit_;
    Structure structure_;
    std::size_t axes_;
    std::size_t slowest_;
    ChunkScan scan_;
    Shape grid_;
    std::uint64_t cells_ = 0;
    Shape cell_;    ///< The one that the index offers.
    Shape offset_;  ///< For the visitor.
};

ChunkIndex::ChunkIndex(const File& file, const Dataset& dataset)
    : file_(&file),
      space_(dataset.space),
      layout_(std::get<Chunked>(dataset.layout)),
      is_filtered_(!dataset.filters.pipeline.empty()) {}

void ChunkIndex::for_each(const Box& box, const Visitor& visit) const {
    if (layout_.address == no_address) {
        return;
    }
    Shape first = layout_.shape;
    Shape last = layout_.shape;
    for (std::size_t axis = 0; axis < first.size(); ++axis) {
        const std::uint64_t start = box.offset[axis];
        if (start >= space_.shape[axis] || box.shape[axis] == 0) {
            return;
        }
        const std::uint64_t count = std::min(box.shape[axis], space_.shape[axis] - start);
        first[axis] = start / layout_.shape[axis];
        last[axis] = (start + count - 1) / layout_.shape[axis];
    }
    Query(*this, std::move(first), std::move(last), visit).run();
}

std::optional<ChunkLocation> ChunkIndex::find(const Shape& element) const {
    std::optional<ChunkLocation> found;
    for_each({element, Shape::filled(element.size(), 1)},
             [&](const Shape& /*offset*/, const ChunkLocation& chunk) { found = chunk; });
    return found;
}

}  // namespace cistern::format::decode

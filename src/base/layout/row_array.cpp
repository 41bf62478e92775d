#include "base/layout/row_array.hpp"

#include "base/layout/local_block.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/row_ids.hpp"

#include <cistern/error.hpp>

#include <cstring>

namespace cistern::layout {
namespace {

/// Calls `work` with the size as a constant if it is a usual one, so that copies need no call.
template <class Work>
void with_size(std::size_t bytes, const Work& work) {
    const auto is = [&]<std::size_t Bytes>(std::integral_constant<std::size_t, Bytes> size) {
        if (bytes == Bytes) {
            work(size);
        }
        return bytes == Bytes;
    };
    const auto is_any = [&]<std::size_t... Bytes>(std::index_sequence<Bytes...>) {
        return (is(std::integral_constant<std::size_t, Bytes>()) || ...);
    };
    if (!is_any(std::index_sequence<4, 8, 12, 16, 24>())) {
        work(bytes);
    }
}

/// Short rows come in a few ascending sequences, or from the cache; see `id_order.hpp`. The
/// processor cannot follow so many, so each row asks for the memory this far behind it.
constexpr std::size_t bytes_ahead = 128;

}  // namespace

RowArray::RowArray(std::size_t row_bytes)
    : stride_bytes_(row_bytes), run_bytes_(row_bytes), runs_{0} {}

RowArray::RowArray(const View& view, std::size_t axis)
    : stride_bytes_(view.stride_bytes[axis]),
      run_bytes_(view.element_bytes),
      runs_{view.start_bytes} {
    for (std::size_t inner = view.shape.size() - 1; inner > axis; --inner) {
        const std::size_t known = runs_.size();
        if (view.shape[inner] == 0 || (known == 1 && view.stride_bytes[inner] == run_bytes_)) {
            run_bytes_ *= view.shape[inner];
            continue;
        }
        for (std::size_t run = known; run < known * view.shape[inner]; ++run) {
            runs_.push_back(runs_[run - known] + view.stride_bytes[inner]);
        }
    }
    for (std::size_t outer = axis; outer-- > 0;) {
        layer_axes_.push_back(
            {view.shape[outer], static_cast<std::int64_t>(view.stride_bytes[outer])});
    }
}

std::uint64_t RowArray::layer_offset(std::uint64_t index) const noexcept {
    std::uint64_t offset = 0;
    for (const auto& [count, stride_bytes] : layer_axes_) {
        offset += index % count * static_cast<std::uint64_t>(stride_bytes);
        index /= count;
    }
    return offset;
}

/// Calls `copy(in_layer, in_packed, bytes, is_superseded)` with byte offsets, for the rows at
/// `position(0)` to `position(count - 1)`.
template <class Position, class Copy>
void RowArray::for_each_run(std::size_t count, const Position& position,
                            const Copy& copy) const noexcept {
    with_size(run_bytes_, [&](auto bytes) {
        // Copies in registers: the compiler must assume that bytes overwrite any member.
        const std::size_t rows = bytes > 0 ? count : 0;
        const std::size_t stride = stride_bytes_;
        const std::size_t packed_stride = row_bytes();
        const Position local_position = position;
        const Copy local_copy = copy;
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            const std::size_t start = runs_[run];
            std::size_t packed = run * bytes;
#pragma GCC unroll 4
            for (std::size_t row = 0; row < rows; ++row, packed += packed_stride) {
                const std::uint32_t index = local_position(row);
                local_copy(start + (index & ~RowList::superseded) * stride, packed, bytes,
                           index >= RowList::superseded);
            }
        }
    });
}

template <class Copy>
void RowArray::for_each_run(const RowList& rows, const Copy& copy) const noexcept {
    if (!rows.positions.empty()) {
        const auto listed = [positions = rows.positions.data() + rows.first](std::size_t row) {
            // Among the rows' many sequences, the processor loses track of this one too.
            __builtin_prefetch(at(reinterpret_cast<const std::byte*>(positions + row), 1 * KiB));
            return positions[row];
        };
        for_each_run(rows.count, listed, copy);
    } else if (runs_.size() > 1 || stride_bytes_ != run_bytes_) {
        const auto first = static_cast<std::uint32_t>(rows.first);
        for_each_run(
            rows.count,
            [first](std::size_t row) { return first + static_cast<std::uint32_t>(row); }, copy);
    } else if (rows.count * run_bytes_ > 0) {
        copy(runs_[0] + rows.first * run_bytes_, 0, rows.count * run_bytes_, false);
    }
}

void RowArray::gather(const std::byte* layer, const RowList& rows,
                      std::byte* packed) const noexcept {
    for_each_run(rows, [=](std::size_t from, std::size_t to, auto bytes, bool /*is_superseded*/) {
        __builtin_prefetch(at(layer, from + bytes_ahead));
        std::memcpy(packed + to, at(layer, from), bytes);
    });
}

void RowArray::scatter(const std::byte* packed, const RowList& rows,
                       std::byte* layer) const noexcept {
    for_each_run(rows, [=](std::size_t to, std::size_t from, auto bytes, bool is_superseded) {
        __builtin_prefetch(at(layer, to + bytes_ahead), 1);
        if (!is_superseded) {
            std::memcpy(at(layer, to), packed + from, bytes);
        }
    });
}

void RowArray::gather(const std::byte* layer, const NearRows& rows,
                      std::byte* packed) const noexcept {
    const std::byte* const first = at(layer, rows.first * stride_bytes_);
    for_each_run(
        rows.offsets.size(), [offsets = rows.offsets](std::size_t row) { return offsets[row]; },
        [=](std::size_t from, std::size_t to, auto bytes, bool /*is_superseded*/) {
            std::memcpy(packed + to, at(first, from), bytes);
        });
}

void RowArray::scatter(const std::byte* packed, const NearRows& rows,
                       std::byte* layer) const noexcept {
    std::byte* const first = at(layer, rows.first * stride_bytes_);
    for_each_run(
        rows.offsets.size(), [offsets = rows.offsets](std::size_t row) { return offsets[row]; },
        [=](std::size_t to, std::size_t from, auto bytes, bool /*is_superseded*/) {
            std::memcpy(at(first, to), packed + from, bytes);
        });
}

Shape IndexedBlock::with_rows(std::uint64_t count) const {
    Shape shape = global;
    shape[axis] = count;
    return shape;
}

Box IndexedBlock::rows(std::uint64_t first, std::uint64_t count) const {
    Box box{Shape::filled(global.size(), 0), with_rows(count)};
    box.offset[axis] = first;
    return box;
}

Block IndexedBlock::place(const Box& box, std::uint64_t first, std::uint64_t count) const {
    Shape buffer = box.shape;
    buffer[axis] = count;
    return place(box).within(std::move(buffer), rows(first, 0).offset);
}

std::uint64_t IndexedBlock::layers() const {
    return Shape(std::span(global.data(), axis)).elements();
}

std::uint64_t IndexedBlock::row_elements() const {
    return Shape(std::span(global.begin() + axis + 1, global.end())).elements();
}

IndexedBlock resolve_indexed(const Block& block, const void* data, const Elements& buffer) {
    const std::size_t count = buffer.count;
    const std::size_t element_bytes = buffer.element_bytes;
    const detail::BlockSpec& spec = block.spec();
    if (spec.flat) {
        throw UsageError("an indexed block cannot be flattened: give it a row shape of one axis");
    }
    spec.frame.validate("the number of rows");
    spec.row_shape.validate("the row shape");
    spec.id_axis.validate("along");
    const std::uint64_t axis = spec.id_axis.empty() ? 0 : spec.id_axis[0];
    if (axis > spec.row_shape.size()) {
        throw UsageError(concat("along: the ids and the row shape ", spec.row_shape,
                                " make too few axes for this one"));
    }
    IndexedBlock indexed{spec.ids, spec.is_shared, spec.shape, resolve(block, buffer).memory, axis};
    indexed.global[axis] = spec.frame[0];
    (void)resolve(indexed.place(indexed.rows(0, 0)), {0, element_bytes, 0});  // Checks its size.
    if (indexed.row_elements() > limits::transfer_bytes / element_bytes) {
        throw UsageError(concat("expected rows below 1 GiB, received ", spec.row_shape, " of ",
                                element_bytes, " bytes each"));
    }
    if (data == nullptr && count > 0) {
        throw UsageError(concat("expected ", count, " elements, received a null pointer"));
    }
    spec.ids->check(spec.frame[0]);
    return indexed;
}

}  // namespace cistern::layout

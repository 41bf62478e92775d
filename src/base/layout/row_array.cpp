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

/// How many rows ahead to ask for memory, as rows in no order miss the cache.
constexpr std::size_t lookahead = 24;

Shape with_rows(Shape shape, std::uint64_t rows) {
    shape[0] = rows;
    return shape;
}

}  // namespace

RowArray::RowArray(std::size_t row_bytes)
    : stride_bytes_(row_bytes), run_bytes_(row_bytes), runs_{0} {}

RowArray::RowArray(const View& view)
    : stride_bytes_(view.stride_bytes[0]), run_bytes_(view.element_bytes), runs_{view.start_bytes} {
    for (std::size_t axis = view.shape.size() - 1; axis > 0; --axis) {
        const std::size_t inner = runs_.size();
        if (view.shape[axis] == 0 || (inner == 1 && view.stride_bytes[axis] == run_bytes_)) {
            run_bytes_ *= view.shape[axis];
            continue;
        }
        for (std::size_t run = inner; run < inner * view.shape[axis]; ++run) {
            runs_.push_back(runs_[run - inner] + view.stride_bytes[axis]);
        }
    }
}

/// Calls `copy(in_array, in_packed, bytes, is_superseded, upcoming_in_array)` with byte offsets.
template <class Copy>
void RowArray::for_each_run(const RowList& rows, const Copy& copy) const noexcept {
    if (rows.count == 0 || run_bytes_ == 0) {
        return;
    }
    with_size(run_bytes_, [&](auto bytes) {
        // Copies in registers: the compiler must assume that bytes overwrite any member.
        const std::size_t count = rows.count;
        const std::size_t stride = stride_bytes_;
        const std::size_t packed_stride = row_bytes();
        const Copy local = copy;
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            const std::size_t start = runs_[run];
            std::size_t packed = run * bytes;
            if (rows.positions.empty()) {
                std::size_t next = start + rows.first * stride;
                for (std::size_t row = 0; row < count;
                     ++row, next += stride, packed += packed_stride) {
                    local(next, packed, bytes, false, next);
                }
                continue;
            }
            const std::uint32_t* const positions = rows.positions.data() + rows.first;
            const auto place = [=](std::size_t row) {
                return start + (positions[row] & ~RowList::superseded) * stride;
            };
            for (std::size_t row = 0; row < count; ++row, packed += packed_stride) {
                local(place(row), packed, bytes, positions[row] >= RowList::superseded,
                      place(std::min(row + lookahead, count - 1)));
            }
        }
    });
}

void RowArray::gather(const std::byte* array, const RowList& rows,
                      std::byte* packed) const noexcept {
    for_each_run(rows, [=](std::size_t from, std::size_t to, auto bytes, bool, std::size_t soon) {
        __builtin_prefetch(at(array, soon));
        std::memcpy(packed + to, at(array, from), bytes);
    });
}

void RowArray::scatter(const std::byte* packed, const RowList& rows,
                       std::byte* array) const noexcept {
    for_each_run(rows, [=](std::size_t to, std::size_t from, auto bytes, bool is_superseded,
                           std::size_t soon) {
        __builtin_prefetch(at(array, soon), 1);
        if (!is_superseded) {
            std::memcpy(at(array, to), packed + from, bytes);
        }
    });
}

Block IndexedBlock::rows(std::uint64_t first, std::uint64_t count) const {
    return placed(global, with_rows(Shape::filled(global.size(), 0), first),
                  with_rows(global, count));
}

std::uint64_t IndexedBlock::row_elements() const { return with_rows(global, 1).elements(); }

IndexedBlock resolve_indexed(const Block& block, const void* data, const Elements& buffer) {
    const std::size_t count = buffer.count;
    const std::size_t element_bytes = buffer.element_bytes;
    const detail::BlockSpec& spec = block.spec();
    if (spec.flat) {
        throw UsageError("an indexed block cannot be flattened: give it a row shape of one axis");
    }
    spec.frame.validate("the number of rows");
    spec.row_shape.validate("the row shape");
    IndexedBlock indexed{spec.ids, spec.is_shared, with_rows(spec.shape, spec.frame[0]),
                         resolve(block, buffer).memory};
    (void)resolve(indexed.rows(0, 0), {0, element_bytes, 0});  // Checks the dataset's size.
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

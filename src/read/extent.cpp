#include "read/extent.hpp"

#include "base/limits.hpp"
#include "base/sys/fetch.hpp"
#include "read/rows.hpp"

#include <algorithm>
#include <climits>

namespace cistern::reader {
namespace {

using layout::View;

/// Reading across a gap of this size costs about as much as another system call.
constexpr std::uint64_t short_gap_bytes = 8 * KiB;
constexpr std::uint64_t slab_bytes = 256 * KiB;

/// One system call for as many rows as follow each other in the file.
void read_rows(const seal::CheckedFile& file, const Rows& rows, std::uint64_t row_bytes,
               std::byte* base) {
    std::vector<iovec> pieces;
    std::uint64_t start = 0;
    rows.for_each([&](std::uint64_t address, std::uint64_t to_bytes) {
        if (address != start + pieces.size() * row_bytes || pieces.size() == IOV_MAX) {
            file.read(start, pieces);
            pieces.clear();
            start = address;
        }
        pieces.push_back({layout::at(base, to_bytes), row_bytes});
    });
    file.read(start, pieces);
}

}  // namespace

Shape slab_of(const View& view) {
    Shape slab = Shape::filled(view.shape.size(), 1);
    std::uint64_t span = view.element_bytes;
    for (std::size_t axis = slab.size(); axis-- > 0 && span < slab_bytes;) {
        const std::uint64_t stride = view.stride_bytes[axis];
        if (stride - span <= short_gap_bytes) {
            slab[axis] = std::min(view.shape[axis], 1 + (slab_bytes - span) / stride);
        }
        if (slab[axis] < view.shape[axis]) {
            break;
        }
        span += (slab[axis] - 1) * stride;
    }
    return slab;
}

std::uint64_t bytes_to_read(const View& view, bool is_sealed) {
    View slab = view;
    slab.shape = slab_of(view);
    return view.shape.elements() / slab.shape.elements() *
           std::max(slab.span_bytes(), is_sealed ? seal::extent_bytes : long_run_bytes);
}

void read_extent(const seal::CheckedFile& file, const View& stored, const Box& part,
                 const Target& target, Scratch& slab) {
    if (const std::optional<View> place = target.verbatim(part)) {
        const Rows rows(stored, *place);
        const std::uint64_t run_bytes = rows.run_bytes(stored.element_bytes);
        std::byte* const first = layout::at(target.base(), place->start_bytes);
        if (run_bytes > 0 && rows.is_single()) {
            file.read(stored.start_bytes, std::span(first, run_bytes));
            return;
        }
        if (run_bytes >= long_run_bytes && !sys::is_slow_copy(stored.start_bytes, first)) {
            read_rows(file, rows, run_bytes, target.base());
            return;
        }
    }
    for_each_slab(part, slab_of(stored), [&](const Box& piece) {
        View view = stored.part(piece, part.offset);
        const std::span<std::byte> bytes = sys::room_for(slab, view.start_bytes, view.span_bytes());
        file.read(std::exchange(view.start_bytes, 0), bytes);
        target.put(piece, bytes.data(), view);
    });
}

}  // namespace cistern::reader

/// \file
/// Copying between strided arrays.

#include "base/layout/view.hpp"

#include <array>
#include <cstring>
#include <span>

namespace cistern::layout {
namespace {

/// One of the nested loops of a copy.
struct Loop {
    std::uint64_t count;
    std::uint64_t from_step;
    std::uint64_t to_step;
};

using RowCopier = void (*)(const std::byte*, std::byte*, Loop, std::size_t);

/// The innermost loop. With a `Bytes` other than 0, each run is a single load and store.
template <std::size_t Bytes>
void copy_row(const std::byte* from, std::byte* to, Loop loop, std::size_t run_bytes) {
    for (std::uint64_t index = 0; index < loop.count; ++index) {
        std::memcpy(at(to, index * loop.to_step), at(from, index * loop.from_step),
                    Bytes != 0 ? Bytes : run_bytes);
    }
}

RowCopier row_copier(std::size_t run_bytes) {
    switch (run_bytes) {
        case 1:
            return copy_row<1>;
        case 2:
            return copy_row<2>;
        case 4:
            return copy_row<4>;
        case 8:
            return copy_row<8>;
        case 16:
            return copy_row<16>;
        default:
            return copy_row<0>;
    }
}

/// `loops` starts with the innermost.
void copy_nest(const std::byte* from, std::byte* to, std::span<const Loop> loops, RowCopier row,
               std::size_t run_bytes) {
    const Loop outer = loops.back();
    if (loops.size() == 1) {
        row(from, to, outer, run_bytes);
        return;
    }
    for (std::uint64_t index = 0; index < outer.count; ++index) {
        copy_nest(at(from, index * outer.from_step), at(to, index * outer.to_step),
                  loops.first(loops.size() - 1), row, run_bytes);
    }
}

}  // namespace

void copy(const std::byte* from, const View& from_view, std::byte* to, const View& to_view) {
    if (from_view.shape.elements() == 0) {
        return;
    }
    // The first loop is over the bytes of a run. An axis that continues a loop is merged into it.
    std::array<Loop, Shape::max_axes + 1> loops;
    loops[0] = {from_view.element_bytes, 1, 1};
    std::size_t depth = 0;
    for (std::size_t axis = from_view.shape.size(); axis-- > 0;) {
        const Loop next{from_view.shape[axis], from_view.stride_bytes[axis],
                        to_view.stride_bytes[axis]};
        Loop& last = loops[depth];
        if (next.count == 1 || (next.from_step == last.count * last.from_step &&
                                next.to_step == last.count * last.to_step)) {
            last.count *= next.count;
        } else {
            loops.at(++depth) = next;
        }
    }

    from = at(from, from_view.start_bytes);
    to = at(to, to_view.start_bytes);
    const std::size_t run_bytes = loops[0].count;
    if (depth == 0) {
        std::memcpy(to, from, run_bytes);
    } else {
        copy_nest(from, to, std::span(loops).subspan(1, depth), row_copier(run_bytes), run_bytes);
    }
}

}  // namespace cistern::layout

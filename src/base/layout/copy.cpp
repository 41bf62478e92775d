/// \file
/// Copying between strided arrays.

#include "base/layout/view.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

namespace cistern::layout {
namespace {

/// One of the nested loops of a copy.
struct Loop {
    std::uint64_t count;
    std::uint64_t from_step;
    std::uint64_t to_step;
};

/// Calls `body(from, to)` in each turn of the loops, of which the first is the innermost.
template <class Body>
void run_loops(const std::byte* from, std::byte* to, std::span<const Loop> loops, Body& body) {
    if (loops.empty()) {
        body(from, to);
        return;
    }
    const Loop outer = loops.back();
    for (std::uint64_t index = 0; index < outer.count; ++index) {
        const std::byte* const source = at(from, index * outer.from_step);
        std::byte* const target = at(to, index * outer.to_step);
        if (loops.size() == 1) {
            body(source, target);
        } else {
            run_loops(source, target, loops.first(loops.size() - 1), body);
        }
    }
}

/// With a `Bytes` other than 0, that is a single load and store.
template <std::size_t Bytes>
[[gnu::always_inline]] inline void copy_run(const std::byte* from, std::byte* to,
                                            std::size_t bytes) {
    // For the rows of small blocks, calling `memcpy` costs more than moving them.
    constexpr std::size_t step = 16;
    if (Bytes != 0 || bytes < step || bytes > 4 * cache_line_bytes) {
        std::memcpy(to, from, Bytes != 0 ? Bytes : bytes);
        return;
    }
    for (std::size_t done = 0; done + step < bytes; done += step) {
        std::memcpy(to + done, from + done, step);
    }
    std::memcpy(to + bytes - step, from + bytes - step, step);
}

/// The innermost loop.
template <std::size_t Bytes>
void copy_row(const std::byte* from, std::byte* to, Loop loop, std::size_t run_bytes) {
#pragma GCC unroll 4
    for (std::uint64_t index = 0; index < loop.count; ++index) {
        copy_run<Bytes>(at(from, index * loop.from_step), at(to, index * loop.to_step), run_bytes);
    }
}

/// The same for a row that may be long. If it skips much of each cache line, as one member of many
/// structs does, it outruns the processor's own fetching.
template <std::size_t Bytes>
void copy_long_row(const std::byte* from, std::byte* to, Loop loop, std::size_t run_bytes) {
    constexpr std::uint64_t group = 4;
    constexpr std::uint64_t ahead = 96;
    if (Bytes != 0 && loop.to_step == Bytes && gap(loop.from_step) <= cache_line_bytes) {
        for (; loop.count > ahead + group; loop.count -= group) {
            __builtin_prefetch(at(from, ahead * loop.from_step));
            copy_row<Bytes>(from, to, {group, loop.from_step, Bytes}, Bytes);
            from = at(from, group * loop.from_step);
            to += group * Bytes;
        }
    }
    copy_row<Bytes>(from, to, loop, run_bytes);
}

/// Copies between arrays whose elements lie closest along different axes. Row by row, one of them
/// would have a cache line fetched for each element. So it goes in tiles over these two axes.
///
/// A tile passes through a buffer, since rows that are a power of two apart would push each other
/// out of the cache. The processor cannot foresee the next tile's lines, so it is told of them.
template <std::size_t Bytes>
class Transposer {
public:
    /// The source is closest along `reading`, and the target along `writing`.
    Transposer(Loop reading, Loop writing, std::size_t run_bytes) noexcept
        : reading_(reading), writing_(writing), run_bytes_(run_bytes) {}

    void copy(const std::byte* from, std::byte* to, std::span<const Loop> other_loops) {
        const std::uint64_t most_rows = column_bytes / run_bytes();
        for (std::uint64_t row = 0; row < reading_.count; row += most_rows) {
            const std::uint64_t rows = std::min(most_rows, reading_.count - row);
            auto copy_tiles = [&](const std::byte* source, std::byte* target) {
                for (std::uint64_t column = 0; column < writing_.count; column += most_columns) {
                    advance({at(source, column * writing_.from_step),
                             at(target, column * writing_.to_step), rows,
                             std::min(most_columns, writing_.count - column)});
                }
            };
            run_loops(at(from, row * reading_.from_step), at(to, row * reading_.to_step),
                      other_loops, copy_tiles);
        }
        advance({});
    }

private:
    static constexpr std::size_t column_bytes = 2 * cache_line_bytes;
    static constexpr std::uint64_t most_columns = 64;

    /// Its columns are close in the source, and its rows in the target.
    struct Tile {
        const std::byte* from = nullptr;
        std::byte* to = nullptr;
        std::uint64_t rows = 0;
        std::uint64_t columns = 0;
    };

    [[nodiscard]] std::size_t run_bytes() const noexcept { return Bytes != 0 ? Bytes : run_bytes_; }

    /// Asks for the cache lines of `count` elements that are `step` apart.
    template <bool ForWriting>
    [[gnu::always_inline]] static void prefetch(const std::byte* first, std::uint64_t count,
                                                std::uint64_t step) noexcept {
        const std::byte* const last = at(first, (count - 1) * step);
        const auto [low, high] = std::minmax(first, last);
        for (std::ptrdiff_t offset = high - low; offset > 0;
             offset -= std::ptrdiff_t{cache_line_bytes}) {
            __builtin_prefetch(low + offset, ForWriting, 2);
        }
        __builtin_prefetch(low, ForWriting, 2);
    }

    /// Copies the tile that is waiting, and meanwhile fetches the next one.
    void advance(const Tile& next) {
        const Tile tile = std::exchange(waiting_, next);
        const std::size_t bytes = run_bytes();
        alignas(cache_line_bytes) std::array<std::byte, most_columns * column_bytes> buffer;
        const bool has_whole_columns =
            reading_.from_step == bytes && tile.rows * bytes == column_bytes;
        for (std::uint64_t column = 0; column < tile.columns; ++column) {
            const std::byte* const source = at(tile.from, column * writing_.from_step);
            std::byte* const room = &buffer[column * column_bytes];
            if (has_whole_columns) {
                std::memcpy(room, source, column_bytes);
            } else {
                copy_row<Bytes>(source, room, {tile.rows, reading_.from_step, bytes}, bytes);
            }
        }
        const std::uint64_t columns_per_row = tile.rows == 0 ? 0 : next.columns / tile.rows + 1;
        for (std::uint64_t row = 0, column = 0; row < tile.rows; ++row) {
            for (const auto end = std::min(column + columns_per_row, next.columns); column < end;
                 ++column) {
                prefetch<false>(at(next.from, column * writing_.from_step), next.rows,
                                reading_.from_step);
            }
            if (row < next.rows) {
                prefetch<true>(at(next.to, row * reading_.to_step), next.columns, writing_.to_step);
            }
            std::byte* const target = at(tile.to, row * reading_.to_step);
            // With a step that it knows, the compiler packs the stores.
            if (writing_.to_step == bytes) {
                copy_row<Bytes>(&buffer[row * bytes], target, {tile.columns, column_bytes, bytes},
                                bytes);
            } else {
                copy_row<Bytes>(&buffer[row * bytes], target,
                                {tile.columns, column_bytes, writing_.to_step}, bytes);
            }
        }
    }

    Loop reading_;
    Loop writing_;
    std::size_t run_bytes_;
    Tile waiting_;
};

/// \pre There is a loop.
template <std::size_t Bytes>
void copy_runs(const std::byte* from, std::byte* to, std::span<Loop> loops, std::size_t run_bytes) {
    const auto closest = [&](std::uint64_t Loop::*step) {
        return std::ranges::min_element(loops, {}, [&](Loop loop) { return gap(loop.*step); });
    };
    const auto reading = closest(&Loop::from_step);
    const auto writing = closest(&Loop::to_step);
    // Along a few rows or columns, the processor follows each as a stream of its own.
    constexpr std::uint64_t few = 8;
    const bool is_crossed = reading != writing && run_bytes < cache_line_bytes &&
                            gap(reading->from_step) < cache_line_bytes &&
                            gap(writing->to_step) < cache_line_bytes;
    if (is_crossed && (loops.size() > 2 || std::min(reading->count, writing->count) > few)) {
        Transposer<Bytes> transposer(*reading, *writing, run_bytes);
        reading->count = writing->count = 0;
        const auto taken = std::ranges::remove(loops, 0U, &Loop::count);
        transposer.copy(from, to, loops.first(loops.size() - taken.size()));
        return;
    }
    const auto innermost = is_crossed && reading->count > writing->count ? reading : writing;
    std::rotate(loops.begin(), innermost, innermost + 1);
    auto row = [inner = loops[0], run_bytes](const std::byte* source, std::byte* target) {
        copy_long_row<Bytes>(source, target, inner, run_bytes);
    };
    run_loops(from, to, loops.subspan(1), row);
}

auto* run_copier(std::size_t run_bytes) {
    switch (run_bytes) {
        case 1:
            return copy_runs<1>;
        case 2:
            return copy_runs<2>;
        case 4:
            return copy_runs<4>;
        case 8:
            return copy_runs<8>;
        case 16:
            return copy_runs<16>;
        default:
            return copy_runs<0>;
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
        run_copier(run_bytes)(from, to, std::span(loops).subspan(1, depth), run_bytes);
    }
}

}  // namespace cistern::layout

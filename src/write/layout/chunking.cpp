#include "write/layout/chunking.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cistern::layout {
namespace {

/// Below this, a chunk's entry in the index costs more than moving its bytes.
constexpr std::uint64_t least_bytes = 16 * KiB;
/// Codecs need some context. And where there are no holes to spare, larger chunks cost no space.
constexpr std::uint64_t least_dense_bytes = 64 * KiB;
/// A filtered chunk is read whole, and is best encoded within the processor's cache.
constexpr std::uint64_t most_filtered_bytes = 1 * MiB;
/// With several axes it is smaller still, since a plane needs only a slice of each that it meets.
constexpr std::uint64_t compact_bytes = 512 * KiB;
/// Shorter rows slow the copy between an array and its chunks. They are taken only where a plane
/// would otherwise meet over a third of the chunks.
constexpr std::uint64_t good_row_bytes = 384;
constexpr std::uint64_t least_row_bytes = 256;
/// A chunk that joins small blocks takes whole rows if it stays below this. A restart then reads
/// long runs straight into its arrays.
constexpr std::uint64_t whole_rows_bytes = 512 * KiB;
/// A chunk that one rank puts together from pieces should stay in the cache until it is written.
constexpr std::uint64_t most_pieced_bytes = 1 * MiB;
constexpr std::uint64_t most_bytes = 4 * MiB;
constexpr std::uint64_t most_parallel_chunks = 1U << 16U;

std::uint64_t divide_up(std::uint64_t dividend, std::uint64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

/// The largest divisor of `extent` from `least` to `most`, or 0.
std::uint64_t divisor_within(std::uint64_t extent, std::uint64_t least, std::uint64_t most) {
    constexpr std::uint64_t tries = 4096;
    const std::uint64_t first = divide_up(extent, most);
    for (std::uint64_t parts = first; parts < first + tries && extent / parts >= least; ++parts) {
        if (extent % parts == 0) {
            return extent / parts;
        }
    }
    return 0;
}

bool are_slabs(const Decomposition& decomposition) {
    const BoxList& blocks = decomposition.blocks;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        if (!std::equal(decomposition.shape.begin() + 1, decomposition.shape.end(),
                        blocks.shape(block).begin() + 1)) {
            return false;
        }
    }
    return true;
}

/// The blocks, with those of a rank replaced by one where together they form a box.
BoxList territories(const BoxList& blocks) {
    BoxList result(blocks.axes());
    Box bounds = blocks.box(0);
    for (std::size_t first = 0, last = 0; first < blocks.size(); first = last) {
        std::uint64_t elements = 0;
        for (; last < blocks.size() && blocks.ranks()[last] == blocks.ranks()[first]; ++last) {
            elements += blocks.elements(last);
        }
        for (std::size_t axis = 0; axis < blocks.axes(); ++axis) {
            std::uint64_t start = blocks.offset(first)[axis];
            std::uint64_t end = 0;
            for (std::size_t block = first; block < last; ++block) {
                start = std::min(start, blocks.offset(block)[axis]);
                end = std::max(end, blocks.offset(block)[axis] + blocks.shape(block)[axis]);
            }
            bounds.offset[axis] = start;
            bounds.shape[axis] = end - start;
        }
        if (bounds.shape.elements() == elements) {
            result.push_back(blocks.ranks()[first], bounds.offset, bounds.shape);
            continue;
        }
        for (std::size_t block = first; block < last; ++block) {
            result.push_back(blocks.ranks()[block], blocks.offset(block), blocks.shape(block));
        }
    }
    return result;
}

/// The extent along one axis that puts every block's edge on a chunk's, unless that would shred
/// the blocks; then one of about their size.
std::uint64_t fitting_extent(const BoxList& blocks, std::size_t axis, std::uint64_t whole,
                             bool must_divide) {
    std::uint64_t common = must_divide ? whole : 0;
    double sum = 0;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        const std::uint64_t start = blocks.offset(block)[axis];
        const std::uint64_t end = start + blocks.shape(block)[axis];
        common = std::gcd(std::gcd(common, start), end == whole ? 0 : end);
        sum += static_cast<double>(end - start);
    }
    if (common == 0) {
        return whole;
    }
    const auto mean = static_cast<std::uint64_t>(sum / static_cast<double>(blocks.size()));
    const std::uint64_t parts = std::max<std::uint64_t>((whole + mean / 2) / mean, 1);
    const std::uint64_t typical = divide_up(whole, parts);
    // A dataset's last chunk takes its full size, which must not waste much of the file.
    const bool is_thrifty = divide_up(whole, common) * common - whole <= whole / 8;
    if (common >= divide_up(typical, 4) && is_thrifty) {
        return common;
    }
    if (!must_divide) {
        return typical;
    }
    const std::uint64_t divisor = divisor_within(whole, divide_up(typical, 2), 2 * typical);
    return divisor != 0 ? divisor : whole;
}

/// Whether some block's rows end inside a chunk, so that the chunk has to be put together.
bool cuts_rows(const Decomposition& decomposition, const Shape& chunk) {
    const BoxList& blocks = decomposition.blocks;
    for (std::size_t block = 0; block < blocks.size() && chunk.size() > 1; ++block) {
        if (blocks.offset(block).back() % chunk[chunk.size() - 1] != 0) {
            return true;
        }
    }
    return false;
}

/// Whether each block is one chunk, and a rank has `least` elements on average. Its chunks lie side
/// by side, so it then writes a long run straight from its memory. Joining them would cost copies.
bool are_chunks(const BoxList& blocks, const Shape& chunk, std::uint64_t least) {
    if (blocks.empty()) {
        return false;
    }
    const auto ranks = static_cast<std::size_t>(blocks.ranks().back() - blocks.ranks().front()) + 1;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
            if (blocks.shape(block)[axis] != chunk[axis] ||
                blocks.offset(block)[axis] % chunk[axis] != 0) {
                return false;
            }
        }
    }
    return blocks.size() * chunk.elements() / ranks >= least;
}

/// Cuts the slowest axes first, into equal parts, until the chunk has at most `most` elements.
void shrink(Shape& chunk, std::uint64_t most) {
    for (std::size_t axis = 0; axis < chunk.size() && chunk.elements() > most; ++axis) {
        const std::uint64_t room =
            std::max<std::uint64_t>(most / (chunk.elements() / chunk[axis]), 1);
        const std::uint64_t divisor = divisor_within(chunk[axis], divide_up(room, 4), room);
        chunk[axis] = divisor != 0 ? divisor : divide_up(chunk[axis], divide_up(chunk[axis], room));
    }
}

/// The next smaller side for a chunk within a block, which is at least `least`; or 0. Only a block
/// that spans the dataset may be cut unequally, as the chunks would else reach into its neighbour.
std::uint64_t smaller_side(std::uint64_t side, std::uint64_t least, std::uint64_t block,
                           bool spans_dataset) {
    if (side <= least) {
        return 0;
    }
    const std::uint64_t divisor = divisor_within(block, std::max(least, side / 2), side - 1);
    if (divisor != 0 || !spans_dataset) {
        return divisor != 0 ? divisor : divisor_within(block, std::max(least, side / 8), side - 1);
    }
    const std::uint64_t parts = divide_up(block, side);
    const std::uint64_t unequal = divide_up(block, parts + divide_up(parts, 4));
    return unequal >= least ? std::min(unequal, side - 1) : 0;
}

/// Cuts a filtered chunk so that a plane across any axis meets a small share of the dataset's.
///
/// First comes a box, in the dataset's proportions as far as long rows and moderate sides
/// allow. With three sides or more, the slowest axes alone are then cut further. That costs the
/// other planes nothing, helps those who read along axis 0, and keeps the part of an array that a
/// chunk lies in short.
void make_compact(Shape& chunk, const Shape& shape, std::size_t element_bytes) {
    const Shape block = chunk;
    const std::uint64_t most = std::max<std::uint64_t>(compact_bytes / element_bytes, 1);
    const auto sides = std::ranges::count_if(chunk, [](std::uint64_t side) { return side > 1; });
    const std::uint64_t box = sides > 2 ? std::clamp(shape.elements() / 16, most, 6 * most) : most;
    const double long_side =
        4 * std::pow(static_cast<double>(box), 1 / std::max(static_cast<double>(sides), 1.0));
    while (chunk.elements() > box) {
        std::size_t best_axis = 0;
        std::uint64_t best_side = 0;
        double best_need = 0;
        std::uint64_t step_bytes = element_bytes;
        for (std::size_t axis = chunk.size(); axis-- > 0; step_bytes *= chunk[axis]) {
            const auto side = static_cast<double>(chunk[axis]);
            const double share = side / static_cast<double>(std::max(shape[axis], block[axis]));
            const double need = side > long_side ? side : share;
            const std::uint64_t row_bytes = 3 * share > 1 ? least_row_bytes : good_row_bytes;
            const std::uint64_t smaller =
                smaller_side(chunk[axis], divide_up(row_bytes, step_bytes), block[axis],
                             block[axis] >= shape[axis]);
            if (smaller != 0 && need > best_need) {
                best_axis = axis;
                best_side = smaller;
                best_need = need;
            }
        }
        if (best_side == 0) {
            break;
        }
        chunk[best_axis] = best_side;
    }
    if (sides > 2) {
        chunk[0] = block[0];
    }
    shrink(chunk, most);
}

/// Widens the fastest axes first, by whole multiples, until the chunk has `least` elements.
/// With `adds_rows` it may reach beyond the dataset along axis 0.
void grow(Shape& chunk, const Shape& shape, std::uint64_t least, bool adds_rows) {
    for (std::size_t axis = chunk.size(); axis-- > 0 && chunk.elements() < least;) {
        const std::uint64_t wanted = chunk[axis] * divide_up(least, chunk.elements());
        const std::uint64_t whole = std::max<std::uint64_t>(shape[axis], 1);
        if (axis == 0 && adds_rows) {
            chunk[axis] = wanted;
        } else if (wanted >= whole) {
            chunk[axis] = whole;
        } else {
            // Spreading the old chunks evenly over the new ones leaves the least overhang.
            const std::uint64_t steps = divide_up(whole, chunk[axis]);
            chunk[axis] = std::min(whole, chunk[axis] * divide_up(steps, whole / wanted));
        }
    }
}

/// The axes along which a resizable dataset is likely to grow, as far as its shape tells: those
/// that are empty, or else axis 0 if it has joined blocks or one axis, or else those of extent 1.
std::vector<std::size_t> growing_axes(const Decomposition& decomposition) {
    const Shape& shape = decomposition.shape;
    const std::uint64_t least = std::ranges::min(shape);
    if (least > 0 && (shape.size() == 1 || decomposition.placement == Placement::joined)) {
        return {0};
    }
    std::vector<std::size_t> axes;
    for (std::size_t axis = 0; axis < shape.size() && least <= 1; ++axis) {
        if (shape[axis] == least) {
            axes.push_back(axis);
        }
    }
    return axes;
}

/// Doubles the given axes in turn, beyond the dataset, until the chunk has `least` elements.
void extend(Shape& chunk, const std::vector<std::size_t>& axes, std::uint64_t least) {
    for (std::size_t turn = 0; chunk.elements() < least; ++turn) {
        chunk[axes[axes.size() - 1 - turn % axes.size()]] *= 2;
    }
}

/// Makes a chunk large enough. It reaches beyond a resizable dataset along the axes that will
/// probably grow. Along any other that would waste space with every chunk that is added, so where
/// the shape leaves doubt, an unfiltered chunk stays small. Filters shrink the waste to nothing.
void enlarge(Shape& chunk, const Decomposition& decomposition, std::uint64_t least,
             const ChunkNeeds& needs) {
    constexpr std::uint64_t elements_in_doubt = 256;
    constexpr std::uint64_t rows_in_doubt = 32;
    const auto axes = needs.resizable ? growing_axes(decomposition) : std::vector<std::size_t>();
    grow(chunk, decomposition.shape, least, axes.size() == 1 && axes[0] == 0);
    if (!needs.resizable) {
        return;
    }
    if (axes.empty()) {
        const std::uint64_t few_rows = chunk.elements() / chunk[0] * rows_in_doubt;
        extend(chunk, {0}, needs.filtered ? least : std::min(least, few_rows / 2 + 1));
    } else {
        extend(chunk, axes,
               needs.filtered || axes.size() == 1 ? least : std::min(least, elements_in_doubt));
    }
}

/// Halves the longest axis until the chunk has at most `most` elements.
void shrink_evenly(Shape& chunk, std::uint64_t most) {
    while (chunk.elements() > most) {
        std::uint64_t& longest = *std::ranges::max_element(chunk);
        longest = divide_up(longest, 2);
    }
}

}  // namespace

Shape choose_chunks(const Decomposition& decomposition, const ChunkNeeds& needs) {
    const Shape& shape = decomposition.shape;
    const auto elements = [&](std::uint64_t bytes) {
        return std::max<std::uint64_t>(bytes / needs.element_bytes, 1);
    };
    if (shape.empty() || (shape.elements() == 0 && !needs.resizable)) {
        return {};
    }
    if (!needs.filtered && !needs.resizable &&
        (shape.elements() <= elements(least_bytes) ||
         (decomposition.covers_all() &&
          (shape.elements() <= elements(least_dense_bytes) ||
           (shape.elements() >= elements(needs.least_contiguous_bytes) &&
            are_slabs(decomposition)))))) {
        return {};
    }

    Shape chunk = shape;
    for (std::uint64_t& extent : chunk) {
        extent = std::max<std::uint64_t>(extent, 1);
    }
    if (!decomposition.blocks.empty()) {
        const BoxList blocks = territories(decomposition.blocks);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            chunk[axis] =
                fitting_extent(blocks, axis, shape[axis], needs.for_parallel_hdf5 && axis > 0);
        }
    }
    const bool is_dense = needs.filtered || (decomposition.covers_all() && !needs.resizable);
    const std::uint64_t block_row = chunk[shape.size() - 1];
    const bool keeps_blocks = !needs.filtered && chunk.elements() >= elements(least_bytes) &&
                              are_chunks(decomposition.blocks, chunk, elements(whole_rows_bytes));
    enlarge(chunk, decomposition,
            elements(is_dense && !keeps_blocks ? least_dense_bytes : least_bytes), needs);
    if (std::uint64_t& row = chunk[shape.size() - 1];
        is_dense && !needs.filtered && shape.size() > 1 && row > block_row &&
        shape[shape.size() - 1] <= elements(whole_rows_bytes) / (chunk.elements() / row)) {
        row = shape[shape.size() - 1];
    }
    if (needs.filtered && decomposition.blocks.empty() && shape.size() > 1) {
        // Blocks of any orientation may come, and each encodes anew the chunks that it touches.
        shrink_evenly(chunk, elements(2 * least_dense_bytes));
    }
    if (needs.filtered && shape.size() > 1) {
        make_compact(chunk, shape, needs.element_bytes);
    }
    shrink(chunk, elements(needs.filtered ? most_filtered_bytes : most_bytes));
    if (!needs.for_parallel_hdf5 && cuts_rows(decomposition, chunk)) {
        shrink(chunk, elements(most_pieced_bytes));
    }
    if (needs.for_parallel_hdf5 && !needs.filtered) {
        const std::uint64_t least = shape.elements() / most_parallel_chunks;
        grow(chunk, shape, std::min(least, elements(limits::chunk_bytes / 4)), needs.resizable);
    }
    return chunk;
}

Shape cell_shape(const Shape& shape, const Shape& chunk, std::size_t element_bytes) {
    return chunk.empty() ? slab_shape(shape, most_bytes / element_bytes) : chunk;
}

}  // namespace cistern::layout

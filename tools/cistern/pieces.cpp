#include "pieces.hpp"

namespace cistern::program {
namespace {

constexpr std::uint64_t piece_bytes = 1 << 20;  // Still in the cache when it is used.
constexpr std::uint64_t most_chunks = 1024;     // HDF5 takes kilobytes for each chunk of a read.

/// Whole `unit`s within `limit`, as many as fit in `elements`, the last axis first.
Shape grow(Shape unit, const Shape& limit, std::uint64_t elements) {
    for (std::size_t axis = unit.size(); axis-- > 0;) {
        const std::uint64_t room = std::max<std::uint64_t>(elements / unit.elements(), 1);
        unit[axis] *= std::min(room, (limit[axis] - 1) / unit[axis] + 1);
    }
    return unit;
}

void cut(const Shape& piece, const Box& region, Box& box, std::size_t axis,
         const std::function<void(const Box&)>& visit) {
    if (axis == piece.size()) {
        visit(box);
        return;
    }
    const std::uint64_t end = region.offset[axis] + region.shape[axis];
    for (std::uint64_t start = region.offset[axis]; start < end; start += box.shape[axis]) {
        box.offset[axis] = start;
        box.shape[axis] = std::min(piece[axis] - start % piece[axis], end - start);
        cut(piece, region, box, axis + 1, visit);
    }
}

/// Narrows `region`, which `blocks` do not fill, to one element outside them, by bisection.
Box find_gap(Box region, const std::vector<Box>& blocks) {
    for (std::size_t axis = 0; axis < region.shape.size(); ++axis) {
        while (region.shape[axis] > 1) {
            const std::uint64_t extent = region.shape[axis];
            region.shape[axis] = extent / 2;
            std::uint64_t covered = 0;
            for (const Box& block : blocks) {
                covered += common_part(block, region).shape.elements();
            }
            if (covered == region.shape.elements()) {
                region.offset[axis] += extent / 2;
                region.shape[axis] = extent - extent / 2;
            }
        }
    }
    return region;
}

}  // namespace

Box whole(const Shape& shape) { return {Shape::filled(shape.size(), 0), shape}; }

Box common_part(const Box& left, const Box& right) {
    Box part = left;
    for (std::size_t axis = 0; axis < left.shape.size(); ++axis) {
        const std::uint64_t start = std::max(left.offset[axis], right.offset[axis]);
        const std::uint64_t end =
            std::min(left.offset[axis] + left.shape[axis], right.offset[axis] + right.shape[axis]);
        part.offset[axis] = start;
        part.shape[axis] = std::max(start, end) - start;
    }
    return part;
}

Shape piece_shape(const DatasetInfo& info, std::uint64_t bytes) {
    const std::uint64_t elements = bytes / info.type.size();
    const Shape& chunk = info.chunks.empty() ? info.shape : info.chunks;
    if (info.filters.empty() && chunk.elements() > elements) {
        return grow(Shape::filled(chunk.size(), 1), chunk, elements);
    }
    return grow(chunk, info.shape, std::min(elements, most_chunks * chunk.elements()));
}

void for_each_piece(const DatasetInfo& info, const Box& region,
                    const std::function<void(const Box&)>& visit) {
    if (region.shape.elements() != 0) {
        Box box = region;
        cut(piece_shape(info, piece_bytes), region, box, 0, visit);
    }
}

Coverage coverage_of(const Reader& reader, const std::string& name, const DatasetInfo& info) {
    // A list of blocks takes memory, so it is made only where most of the dataset may be missing.
    constexpr std::uint64_t suspicious_ratio = 64;
    const std::uint64_t elements = info.shape.elements();
    const bool may_be_sparse = elements > piece_bytes / info.type.size() &&
                               elements / suspicious_ratio > info.stored_bytes / info.type.size();
    Coverage coverage;
    coverage.stored = may_be_sparse ? reader.blocks(name) : std::vector{whole(info.shape)};
    for (const Box& block : coverage.stored) {
        coverage.stored_elements += block.shape.elements();
    }
    coverage.unwritten_elements = elements - coverage.stored_elements;
    if (coverage.unwritten_elements != 0) {
        coverage.unwritten_example = find_gap(whole(info.shape), coverage.stored);
    }
    return coverage;
}

void for_each_piece(const DatasetInfo& info, const Coverage& coverage,
                    const std::function<void(const Box&, double)>& visit) {
    double done = 0;
    for (const Box& block : coverage.stored) {
        for_each_piece(info, block, [&](const Box& piece) {
            done += static_cast<double>(piece.shape.elements());
            visit(piece, done / static_cast<double>(coverage.stored_elements));
        });
    }
}

}  // namespace cistern::program

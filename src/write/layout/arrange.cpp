#include "write/layout/arrange.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "write/layout/tile_grid.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <utility>

namespace cistern::layout {
namespace {

using Numbers = BoxList::Numbers;

std::string describe(Placement placement, const Shape& frame) {
    if (placement == Placement::joined) {
        return "joined blocks";
    }
    return concat(placement == Placement::tiled ? "tiles on the grid " : "the global shape ",
                  frame);
}

bool is_zero(Numbers shape) {
    return std::ranges::all_of(shape, [](std::uint64_t extent) { return extent == 0; });
}

}  // namespace

void Contribution::add(const Box& box, bool is_shared) {
    if (is_shared) {
        shared.push_back(blocks);
    }
    axes = box.shape.size();
    numbers.resize(numbers.size() + 2 * axes);
    std::ranges::copy(box.shape,
                      std::ranges::copy(box.offset, numbers.data() + 2 * axes * blocks).out);
    ++blocks;
}

bool Contribution::is_blank() const { return placement == Placement::joined && is_zero(numbers); }

void Contribution::check_same_kind(const Contribution& other, std::string_view whence) const {
    if (other.placement != placement || other.frame != frame) {
        throw MismatchError(concat("expected ", describe(placement, frame), " as ", whence,
                                   ", received ", describe(other.placement, other.frame)));
    }
    if (other.axes != axes) {
        throw MismatchError(
            concat("expected blocks with ", axes, " axes as ", whence, ", received ", other.axes));
    }
}

Decomposition Decomposition::after(std::uint64_t rows) const {
    Decomposition result{placement, shape, BoxList(blocks.axes()), elements};
    result.shape[0] = add_extent(rows, shape[0]);
    result.blocks.reserve(blocks.size());
    Shape offset = Shape::filled(shape.size(), 0);
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        offset[0] = rows + blocks.offset(block)[0];
        result.blocks.push_back(blocks.ranks()[block], offset, blocks.shape(block));
    }
    return result;
}

void Arranger::add(int rank, const Contribution& contribution) {
    if (contribution.is_blank()) {
        blank_axes_ = std::max(blank_axes_, contribution.axes);
        return;
    }
    if (first_rank_ < 0) {
        first_rank_ = rank;
        whence_ = "on rank " + std::to_string(rank);
        first_ = contribution;
        blocks_ = BoxList(contribution.axes);
        blocks_.reserve(static_cast<std::size_t>(ranks_ - rank));
    }
    try {
        first_.check_same_kind(contribution, whence_);
    } catch (const MismatchError& error) {
        throw MismatchError(error.what(), rank);
    }
    const Numbers numbers = contribution.numbers;
    if (first_.placement == Placement::tiled && contribution.blocks > 1) {
        throw UsageError(concat("expected one tile, received ", contribution.blocks), rank);
    }
    for (const std::size_t block : contribution.shared) {
        shared_.push_back(blocks_.size() + block);
    }
    for (std::size_t block = 0; block < contribution.blocks; ++block) {
        blocks_.push_back(rank, numbers.subspan(2 * block * contribution.axes, contribution.axes),
                          numbers.subspan((2 * block + 1) * contribution.axes, contribution.axes));
    }
}

Decomposition Arranger::finish() {
    if (first_rank_ < 0) {
        return {Placement::joined, Shape::filled(blank_axes_, 0), BoxList(blank_axes_)};
    }
    Decomposition result{first_.placement, first_.frame, BoxList(blocks_.axes())};
    result.blocks.reserve(blocks_.size());
    if (first_.placement == Placement::joined) {
        join(result);
    } else if (first_.placement == Placement::tiled) {
        tile(result);
    } else {
        place(result);
    }
    const std::uint64_t elements = result.shape.elements();
    for (std::size_t block = 0; block < result.blocks.size() && elements > 0; ++block) {
        result.elements += result.blocks.elements(block);
    }
    return result;
}

void Arranger::join(Decomposition& result) const {
    Shape offset = Shape::filled(blocks_.axes(), 0);
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
        const Numbers shape = blocks_.shape(block);
        if (is_zero(shape)) {
            continue;
        }
        if (result.shape.empty()) {
            result.shape = shape;
        }
        if (!std::equal(shape.begin() + 1, shape.end(), result.shape.begin() + 1)) {
            throw MismatchError(
                concat("expected a block that differs only along axis 0 from ", result.shape,
                       " of rank ", first_rank_, ", received ", Shape(shape)),
                blocks_.ranks()[block]);
        }
        if (blocks_.elements(block) > 0) {
            result.blocks.push_back(blocks_.ranks()[block], offset, shape);
        }
        offset[0] = add_extent(offset[0], shape[0]);
    }
    result.shape[0] = offset[0];
}

void Arranger::tile(Decomposition& result) const {
    if (first_.frame.elements() != static_cast<std::uint64_t>(ranks_)) {
        throw UsageError(concat("expected a grid of ", ranks_, " ranks, received ", first_.frame),
                         first_rank_);
    }
    TileGrid tiles(blocks_, first_.frame);
    result.shape = tiles.shape();

    const auto refuse = [&](const Box& tile, const std::string& received, int rank) {
        throw MismatchError(
            concat("expected a tile of ", tile.shape, ", in line with its neighbours on the grid ",
                   first_.frame, ", received ", received),
            rank);
    };
    constexpr int nobody = -1;
    std::vector<int> holders(static_cast<std::size_t>(ranks_), nobody);
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
        const int rank = blocks_.ranks()[block];
        const int place = tiles.place_of(blocks_, block);
        const int other = std::exchange(holders[static_cast<std::size_t>(place)], rank);
        if (other != nobody) {
            throw MismatchError(concat("expected coordinates of its own on the grid ", first_.frame,
                                       ", received those of rank ", other),
                                rank);
        }
        if (const Box& tile = tiles.tile_of(place); tile.shape.elements() > 0) {
            if (!std::ranges::equal(blocks_.shape(block), tile.shape)) {
                refuse(tile, to_string(Shape(blocks_.shape(block))), rank);
            }
            result.blocks.push_back(rank, tile.offset, tile.shape);
        }
    }
    // A place that is left belongs to a rank that has given nothing.
    int absent = -1;
    for (int place = 0; place < ranks_; ++place) {
        if (holders[static_cast<std::size_t>(place)] != nobody) {
            continue;
        }
        do {
            ++absent;
        } while (std::ranges::binary_search(blocks_.ranks(), absent));
        if (const Box& tile = tiles.tile_of(place); tile.shape.elements() > 0) {
            refuse(tile, "none", absent);
        }
    }
}

void Arranger::place(Decomposition& result) {
    // Ranks that give a scalar have been found to agree on it, so one of them is enough.
    const std::size_t count =
        first_.frame.empty() ? std::min<std::size_t>(blocks_.size(), 1) : blocks_.size();
    std::vector<bool> is_shared;
    for (std::size_t block = 0; block < count; ++block) {
        if (blocks_.elements(block) > 0) {
            is_shared.push_back(std::ranges::binary_search(shared_, block));
            result.blocks.push_back(blocks_.ranks()[block], blocks_.offset(block),
                                    blocks_.shape(block));
        }
    }
    blocks_ = BoxList();
    if (shared_.empty()) {
        check_disjoint(result.blocks);
    } else {
        result.origins = std::make_shared<const Origins>(cut_shared(result.blocks, is_shared));
    }
}

}  // namespace cistern::layout

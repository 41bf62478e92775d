#include "write/layout/route.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"

#include <algorithm>

namespace cistern::layout {
namespace {

/// Runs that are shorter on average cost more in system calls than in being sent and copied.
constexpr std::uint64_t long_run_bytes = 16 * KiB;
/// Cells up to this size go to their lowest rank, which can then write many in one call.
constexpr std::uint64_t tiny_bytes = 64 * KiB;
/// Only filters are a reason to hold a larger cell in memory.
constexpr std::uint64_t most_assembled_bytes = 16 * MiB;

/// Finds blocks: by looking at all of them while that has been cheaper than an index.
class Finder {
public:
    explicit Finder(const BoxList& blocks) noexcept : blocks_(blocks) {}

    std::vector<Piece> pieces_in(const Box& cell) {
        constexpr int scans_worth_an_index = 16;
        if (!index_ && ++scans_ > scans_worth_an_index) {
            index_.emplace(blocks_);
        }
        if (index_) {
            index_->find(cell.offset, cell.shape, found_);
        } else {
            blocks_.find(cell.offset, cell.shape, found_);
        }
        std::vector<Piece> pieces;
        pieces.reserve(found_.size());
        for (const std::size_t block : found_) {
            pieces.push_back({blocks_.ranks()[block], block, *intersect(blocks_.box(block), cell)});
        }
        return pieces;
    }

private:
    const BoxList& blocks_;
    std::optional<BoxIndex> index_;
    std::vector<std::size_t> found_;
    int scans_ = 0;
};

Box bounds_of(const std::vector<Piece>& pieces) {
    Box bounds = pieces.front().box;
    for (const Piece& piece : pieces) {
        for (std::size_t axis = 0; axis < bounds.shape.size(); ++axis) {
            const std::uint64_t end = std::max(bounds.offset[axis] + bounds.shape[axis],
                                               piece.box.offset[axis] + piece.box.shape[axis]);
            bounds.offset[axis] = std::min(bounds.offset[axis], piece.box.offset[axis]);
            bounds.shape[axis] = end - bounds.offset[axis];
        }
    }
    return bounds;
}

/// How many unbroken runs a piece makes in its cell.
std::uint64_t runs_of(const Shape& piece, const Shape& cell) {
    std::size_t axis = piece.size();
    while (axis > 0 && piece[axis - 1] == cell[axis - 1]) {
        --axis;
    }
    std::uint64_t runs = 1;
    for (; axis > 1; --axis) {
        runs *= piece[axis - 2];
    }
    return runs;
}

/// The rank with the largest share. Equals take turns from cell to cell.
int largest_contributor(const std::vector<Piece>& pieces, std::uint64_t cell) {
    std::vector<int> leaders;
    std::uint64_t most = 0;
    for (auto piece = pieces.begin(); piece != pieces.end();) {
        const int rank = piece->rank;
        std::uint64_t share = 0;
        for (; piece != pieces.end() && piece->rank == rank; ++piece) {
            share += piece->box.shape.elements();
        }
        if (share > most) {
            most = share;
            leaders.clear();
        }
        if (share == most) {
            leaders.push_back(rank);
        }
    }
    return leaders[cell % leaders.size()];
}

/// The task of a cell, with all ranks' pieces.
Task decide(std::uint64_t cell, const Box& box, std::vector<Piece> pieces, const Cells& cells,
            int rank) {
    std::uint64_t elements = 0;
    std::uint64_t runs = 0;
    for (const Piece& piece : pieces) {
        elements += piece.box.shape.elements();
        runs += runs_of(piece.box.shape, cells.shape);
    }
    const std::uint64_t bytes = elements * cells.element_bytes;

    Task task{cell, box.offset, bounds_of(pieces), cells.filtered, elements == box.shape.elements(),
              rank, {}};
    // Gaps between the pieces may hold what an earlier round wrote, so they must be left alone.
    const bool is_solid = elements == task.bounds.shape.elements();
    if (is_solid && runs > 1 && bytes / runs < long_run_bytes && bytes <= most_assembled_bytes) {
        task.assembled = true;
    }
    if (task.assembled) {
        task.owner = bytes <= tiny_bytes && !cells.filtered ? pieces.front().rank
                                                            : largest_contributor(pieces, cell);
    }
    task.pieces = std::move(pieces);
    return task;
}

/// The cells that a block touches, as a box on the grid of cells.
struct CellRange {
    const BoxList& blocks;
    std::size_t block;
    const Shape& cell;

    [[nodiscard]] std::uint64_t first(std::size_t axis) const {
        return blocks.offset(block)[axis] / cell[axis];
    }
    [[nodiscard]] std::uint64_t count(std::size_t axis) const {
        const std::uint64_t last = blocks.offset(block)[axis] + blocks.shape(block)[axis] - 1;
        return last / cell[axis] - first(axis) + 1;
    }
    [[nodiscard]] std::uint64_t count() const {
        std::uint64_t product = 1;
        for (std::size_t axis = 0; axis < cell.size(); ++axis) {
            product *= count(axis);
        }
        return product;
    }
    [[nodiscard]] std::uint64_t position_of(const Shape& origin) const {
        std::uint64_t position = 0;
        for (std::size_t axis = 0; axis < cell.size(); ++axis) {
            position = position * count(axis) + origin[axis] / cell[axis] - first(axis);
        }
        return position;
    }
};

}  // namespace

Route route(const Decomposition& decomposition, const Cells& cells, int rank) {
    const BoxList& blocks = decomposition.blocks;
    Route result;
    std::vector<std::uint64_t> cells_before(blocks.size());  // By the earlier blocks of its rank.
    std::uint64_t sum = 0;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        sum = block > 0 && blocks.ranks()[block] == blocks.ranks()[block - 1] ? sum : 0;
        cells_before[block] = sum;
        sum += CellRange{blocks, block, cells.shape}.count();
        result.most_cells = std::max(result.most_cells, sum);
    }

    const auto mine = std::ranges::equal_range(blocks.ranks(), rank);
    const ChunkGrid grid(decomposition.shape, cells.shape);
    const auto first = static_cast<std::size_t>(mine.begin() - blocks.ranks().begin());
    std::vector<std::pair<std::uint64_t, std::size_t>> touched;
    for (std::size_t block = first; block < first + mine.size(); ++block) {
        for (const std::uint64_t cell : grid.touching(blocks.box(block))) {
            touched.emplace_back(cell, block);
        }
    }
    std::ranges::sort(touched);

    Finder finder(blocks);
    std::vector<Task>& tasks = result.tasks;
    const auto repeats = std::ranges::unique(touched, {}, [](auto pair) { return pair.first; });
    touched.erase(repeats.begin(), repeats.end());
    tasks.reserve(touched.size());
    for (const auto& [cell, block] : touched) {
        const Box box = grid.box(cell);
        const bool is_all_mine = intersect(blocks.box(block), box) == box;
        Task& task = tasks.emplace_back(decide(
            cell, box, is_all_mine ? std::vector<Piece>{{rank, block, box}} : finder.pieces_in(box),
            cells, rank));
        if (cells.filtered) {
            const std::size_t owners =
                std::ranges::find(task.pieces, task.owner, &Piece::rank)->block;
            task.position = cells_before[owners] +
                            CellRange{blocks, owners, cells.shape}.position_of(task.origin);
        }
        if (!task.assembled || task.owner != rank) {
            std::erase_if(task.pieces, [rank](const Piece& piece) { return piece.rank != rank; });
        }
        if (!task.assembled) {
            task.bounds = bounds_of(task.pieces);
        }
    }
    return result;
}

}  // namespace cistern::layout

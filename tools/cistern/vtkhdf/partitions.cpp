#include "vtkhdf/partitions.hpp"

#include "base/message.hpp"
#include "names.hpp"

#include <cistern/error.hpp>
#include <cistern/unstructured.hpp>

#include <bit>
#include <numeric>

namespace cistern::program {
namespace {

using Ids = std::vector<std::int64_t>;

constexpr std::uint64_t partition_rows = 100'000;

/// A partition refers to its nodes where they are stored, in at most so many ranges.
constexpr std::size_t most_ranges = 8;

/// Part number `index` of `count` even ones.
RowRange even_part(std::uint64_t total, std::size_t index, std::size_t count) {
    const auto start_of = [&](std::size_t part) {
        return part * (total / count) + std::min<std::uint64_t>(part, total % count);
    };
    return {start_of(index), start_of(index + 1) - start_of(index)};
}

/// Makes each point a cell, or the viewer would draw nothing. The numbers from 0 up shrink to less
/// than a hundredth, and serve as both the offsets and the connectivity.
std::vector<Partition> divide_particles(ArrayWriter& arrays, const Grid& grid, std::size_t count) {
    const std::uint64_t largest = even_part(grid.shape[0], 0, count).count;
    const Stored numbers = arrays.computed(concat("up to ", largest), [&](const std::string& path) {
        return arrays.file().add_values<std::int64_t>(
            path, {largest + 1}, [](std::uint64_t first, std::span<std::int64_t> part) {
                std::iota(part.begin(), part.end(), static_cast<std::int64_t>(first));
            });
    });
    const Stored types = arrays.uniform(type_of<std::uint8_t>(), {largest},
                                        static_cast<int>(mesh::CellType::vertex));
    std::vector<Partition> partitions(count);
    for (std::size_t index = 0; index < std::min<std::uint64_t>(count, grid.shape[0]); ++index) {
        const RowRange rows = even_part(grid.shape[0], index, count);
        partitions[index] = {{{&grid, rows}},
                             {{&grid, rows}},
                             types.rows(0, rows.count),
                             numbers.rows(0, rows.count + 1),
                             numbers.rows(0, rows.count)};
    }
    return partitions;
}

std::span<const Grid> blocks_of(const Grid& grid) {
    return grid.kind == Grid::Kind::blocks ? std::span(grid.parts) : std::span(&grid, 1);
}

/// The cells of a structured grid, as lines, quadrilaterals or hexahedra.
class BlockCells {
public:
    /// In its partition, `points_before` points and `ids_before` of the connectivity precede it.
    BlockCells(const Grid& grid, std::uint64_t points_before, std::uint64_t ids_before)
        : points_(grid.shape),
          cells_(grid.cell_shape),
          ids_before_(ids_before),
          corners_{points_before} {
        for (std::uint64_t stride = 1; const std::size_t axis : {2U, 1U, 0U}) {
            // VTK goes round a quadrilateral, and then round the opposite one.
            for (std::size_t count = corners_.size(), index = 0; points_[axis] > 1 && index < count;
                 ++index) {
                corners_.push_back(corners_[count == 2 ? 1 - index : index] + stride);
            }
            stride *= points_[axis];
        }
    }

    [[nodiscard]] std::uint64_t cell_count() const { return cells_.elements(); }
    [[nodiscard]] std::uint64_t id_count() const { return cell_count() * corners_.size(); }

    [[nodiscard]] std::uint64_t type(std::uint64_t /*cell*/) const {
        using mesh::CellType;
        constexpr std::array types{CellType::vertex, CellType::line, CellType::quad,
                                   CellType::hexahedron};
        return static_cast<std::uint64_t>(
            types[static_cast<std::size_t>(std::countr_zero(corners_.size()))]);
    }
    [[nodiscard]] std::uint64_t offset(std::uint64_t cell) const {
        return ids_before_ + cell * corners_.size();
    }
    [[nodiscard]] std::uint64_t id(std::uint64_t index) const {
        const std::uint64_t cell = index / corners_.size();
        const std::uint64_t row = cell / cells_[2];
        return (row / cells_[1] * points_[1] + row % cells_[1]) * points_[2] + cell % cells_[2] +
               corners_[index % corners_.size()];
    }

private:
    Shape points_;
    Shape cells_;
    std::uint64_t ids_before_;
    std::vector<std::uint64_t> corners_;  ///< The points of its first cell.
};

/// One of VTK's lists, with `length` values of each block, and `extra` more of the last.
template <class T>
Stored list_of_blocks(ArrayWriter& arrays, const std::string& key,
                      const std::vector<BlockCells>& blocks,
                      std::uint64_t (BlockCells::*length)() const,
                      std::uint64_t (BlockCells::*value)(std::uint64_t) const,
                      std::uint64_t extra = 0) {
    std::vector<std::uint64_t> starts{0};
    for (const BlockCells& block : blocks) {
        starts.push_back(starts.back() + (block.*length)());
    }
    return arrays.computed(key, [&](const std::string& path) {
        std::size_t block = 0;
        return arrays.file().add_values<T>(
            path, {starts.back() + extra}, [&](std::uint64_t index, std::span<T> part) {
                for (T& element : part) {
                    block += block + 1 < blocks.size() && index == starts[block + 1] ? 1U : 0U;
                    element = static_cast<T>((blocks[block].*value)(index++ - starts[block]));
                }
            });
    });
}

Partition partition_of(ArrayWriter& arrays, std::span<const Grid> grids) {
    Partition partition;
    std::vector<BlockCells> blocks;
    std::string key;
    std::uint64_t points = 0;
    std::uint64_t ids = 0;
    for (const Grid& grid : grids) {
        ids += blocks.emplace_back(grid, points, ids).id_count();
        points += grid.shape.elements();
        key += to_string(grid.shape);
        partition.points.push_back({&grid, {0, grid.shape.elements()}});
        partition.cells.push_back({&grid, {0, grid.cell_shape.elements()}});
    }
    partition.types = list_of_blocks<std::uint8_t>(arrays, "types" + key, blocks,
                                                   &BlockCells::cell_count, &BlockCells::type);
    partition.offsets = list_of_blocks<std::int64_t>(
        arrays, "offsets" + key, blocks, &BlockCells::cell_count, &BlockCells::offset, 1);
    partition.connectivity = list_of_blocks<std::int64_t>(arrays, "ids" + key, blocks,
                                                          &BlockCells::id_count, &BlockCells::id);
    return partition;
}

/// Some cells of a mesh. Their offsets start at 0.
struct CellLists {
    Ids offsets;
    Ids connectivity;
};

CellLists read_cell_lists(const Reader& reader, const Grid& mesh, const RowRange& cells) {
    Ids offsets = reader.read<std::int64_t>(joined_path(mesh.name, "offsets"),
                                            {{cells.first}, {cells.count + 1}});
    const std::int64_t start = offsets.front();
    if (start < 0 || !std::ranges::is_sorted(offsets)) {
        throw FormatError("its offsets do not ascend");
    }
    Ids ids = reader.read<std::int64_t>(joined_path(mesh.name, "connectivity"),
                                        {{start}, {offsets.back() - start}});
    if (std::ranges::any_of(ids, [&](std::int64_t id) {
            return id < 0 || std::cmp_greater_equal(id, mesh.shape[0]);
        })) {
        throw FormatError("one of its cells names a node that it does not have");
    }
    for (std::int64_t& offset : offsets) {
        offset -= start;
    }
    return {std::move(offsets), std::move(ids)};
}

/// A few ranges that hold all of the nodes. Only the widest gaps between those stay out.
std::vector<RowRange> ranges_around(const Ids& nodes, std::uint64_t node_count) {
    std::vector<bool> is_used(node_count);
    for (const std::int64_t node : nodes) {
        is_used[static_cast<std::size_t>(node)] = true;
    }
    const auto [lowest, highest] = nodes.empty() ? std::ranges::minmax_result<std::int64_t>{0, -1}
                                                 : std::ranges::minmax(nodes);
    const auto end = static_cast<std::uint64_t>(highest + 1);
    std::vector<RowRange> gaps;
    for (auto node = static_cast<std::uint64_t>(lowest); node < end; ++node) {
        if (!is_used[node] && is_used[node - 1]) {
            gaps.push_back({node, 1});
        } else if (!is_used[node]) {
            ++gaps.back().count;
        }
    }
    std::ranges::stable_sort(gaps, std::greater(), &RowRange::count);
    gaps.resize(std::min(gaps.size(), most_ranges - 1));
    gaps.push_back({end, 0});
    std::ranges::sort(gaps, {}, &RowRange::first);
    std::vector<RowRange> ranges;
    for (auto first = static_cast<std::uint64_t>(lowest); const RowRange& gap : gaps) {
        ranges.push_back({first, gap.first - first});
        first = gap.first + gap.count;
    }
    return ranges;
}

std::vector<std::vector<RowRange>> nodes_of_partitions(const Reader& reader, const Grid& mesh,
                                                       std::size_t count) {
    std::vector<std::vector<RowRange>> nodes;
    for (std::size_t index = 0; index < count; ++index) {
        const RowRange cells = even_part(mesh.cell_shape[0], index, count);
        nodes.push_back(
            ranges_around(read_cell_lists(reader, mesh, cells).connectivity, mesh.shape[0]));
    }
    return nodes;
}

void renumber(Ids& ids, const std::vector<RowRange>& ranges) {
    for (std::int64_t& id : ids) {
        std::uint64_t before = 0;
        for (const RowRange& range : ranges) {
            before += std::min(range.count,
                               std::max(static_cast<std::uint64_t>(id), range.first) - range.first);
        }
        id = static_cast<std::int64_t>(before);
    }
}

}  // namespace

std::uint64_t count_cells(const Grid& grid) {
    std::uint64_t count = 0;
    for (const Grid& block : blocks_of(grid)) {
        count += block.cell_shape.elements();
    }
    return count;
}

std::size_t usual_partitions(const Reader& reader, const Grid& grid, std::size_t most) {
    if (grid.kind == Grid::Kind::structured || grid.kind == Grid::Kind::blocks) {
        most = std::min(most, blocks_of(grid).size());
    }
    std::size_t count = std::clamp<std::uint64_t>(count_cells(grid) / partition_rows, 1, most);
    for (; grid.kind == Grid::Kind::unstructured && count > 1; count /= 2) {
        std::uint64_t held = 0;
        for (const std::vector<RowRange>& ranges : nodes_of_partitions(reader, grid, count)) {
            for (const RowRange& range : ranges) {
                held += range.count;
            }
        }
        if (2 * held <= 3 * grid.shape[0]) {
            break;
        }
    }
    return count;
}

std::vector<Partition> Partitioner::divide(ArrayWriter& arrays, const Grid& grid,
                                           std::size_t count) {
    if (grid.kind == Grid::Kind::particles) {
        return divide_particles(arrays, grid, count);
    }
    if (grid.kind == Grid::Kind::unstructured) {
        return divide_mesh(arrays, grid, count);
    }
    const std::span<const Grid> blocks = blocks_of(grid);
    std::vector<Partition> partitions(count);
    for (std::size_t index = 0; index < std::min(count, blocks.size()); ++index) {
        const RowRange own = even_part(blocks.size(), index, count);
        partitions[index] = partition_of(arrays, blocks.subspan(own.first, own.count));
    }
    return partitions;
}

std::vector<Partition> Partitioner::divide_mesh(ArrayWriter& arrays, const Grid& mesh,
                                                std::size_t count) {
    const Stored types = arrays.stored(joined_path(mesh.name, "types"));
    if (count == 1) {
        return {{{{&mesh, {0, mesh.shape[0]}}},
                 {{&mesh, {0, mesh.cell_shape[0]}}},
                 types,
                 arrays.stored(joined_path(mesh.name, "offsets")),
                 arrays.stored(joined_path(mesh.name, "connectivity"))}};
    }
    if (std::string key = concat(count, mesh.shape, key_of_cells(arrays.reader(), mesh.name));
        key != cells_key_) {
        nodes_ = nodes_of_partitions(arrays.reader(), mesh, count);
        cells_key_ = std::move(key);
    }
    std::vector<Partition> partitions(count);
    for (std::size_t index = 0; index < std::min<std::uint64_t>(count, mesh.cell_shape[0]);
         ++index) {
        const RowRange cells = even_part(mesh.cell_shape[0], index, count);
        const auto list = [&](const char* name, Ids CellLists::*member) {
            return arrays.computed(concat(cells_key_, name, index), [&](const std::string& path) {
                CellLists lists = read_cell_lists(arrays.reader(), mesh, cells);
                if (member == &CellLists::connectivity) {
                    renumber(lists.connectivity, nodes_[index]);
                }
                return arrays.file().add_list(path, lists.*member);
            });
        };
        partitions[index] = {{},
                             {{&mesh, cells}},
                             types.rows(cells.first, cells.count),
                             list("offsets", &CellLists::offsets),
                             list("connectivity", &CellLists::connectivity)};
        for (const RowRange& nodes : nodes_[index]) {
            partitions[index].points.push_back({&mesh, nodes});
        }
    }
    return partitions;
}

}  // namespace cistern::program

#include "vtkhdf/partitions.hpp"

#include "base/message.hpp"
#include "names.hpp"

#include <cistern/error.hpp>
#include <cistern/unstructured.hpp>

namespace cistern::program {
namespace {

using Ids = std::vector<std::int64_t>;

constexpr std::uint64_t partition_rows = 100'000;
constexpr std::uint64_t most_usual_partitions = 64;

/// A partition refers to its nodes where they are stored, in at most so many ranges.
constexpr std::size_t most_ranges = 8;

/// Part number `index` of `count` even ones.
RowRange even_part(std::uint64_t total, std::size_t index, std::size_t count) {
    const auto start_of = [&](std::size_t part) {
        return part * (total / count) + std::min<std::uint64_t>(part, total % count);
    };
    return {start_of(index), start_of(index + 1) - start_of(index)};
}

/// 0, `step`, 2 `step` and so on. They shrink to less than a hundredth.
Stored multiples(ArrayWriter& arrays, std::uint64_t step, std::uint64_t count) {
    return arrays.computed(concat(count, " multiples of ", step), [&](const std::string& path) {
        return arrays.file().add_values<std::int64_t>(
            path, {count}, [&](std::uint64_t first, std::span<std::int64_t> part) {
                for (std::int64_t& multiple : part) {
                    multiple = static_cast<std::int64_t>(step * first++);
                }
            });
    });
}

Stored one_type(ArrayWriter& arrays, mesh::CellType type, std::uint64_t cells) {
    return arrays.uniform(type_of<std::uint8_t>(), {cells}, static_cast<int>(type));
}

/// Makes each point a cell, or the viewer would draw nothing.
std::vector<Partition> divide_particles(ArrayWriter& arrays, const Grid& grid, std::size_t count) {
    const std::uint64_t largest = even_part(grid.shape[0], 0, count).count;
    const Stored numbers = multiples(arrays, 1, largest + 1);
    const Stored types = one_type(arrays, mesh::CellType::vertex, largest);
    std::vector<Partition> partitions(count);
    for (std::size_t index = 0; index < std::min<std::uint64_t>(count, grid.shape[0]); ++index) {
        const RowRange rows = even_part(grid.shape[0], index, count);
        partitions[index] = {&grid,
                             {rows},
                             rows,
                             types.rows(0, rows.count),
                             numbers.rows(0, rows.count + 1),
                             numbers.rows(0, rows.count)};
    }
    return partitions;
}

/// A structured grid as lines, quadrilaterals or hexahedra.
Partition cells_of_block(ArrayWriter& arrays, const Grid& grid) {
    using mesh::CellType;
    std::vector<std::uint64_t> strides;  // Between points, along the axes that are not flat.
    for (std::uint64_t stride = 1; const std::size_t axis : {2U, 1U, 0U}) {
        if (grid.shape[axis] > 1) {
            strides.push_back(std::exchange(stride, stride * grid.shape[axis]));
        }
    }
    // From a cell's first point to its others, in VTK's order.
    std::vector<std::uint64_t> corners{0};
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        for (std::size_t count = corners.size(), index = 0; index < count; ++index) {
            corners.push_back(corners[axis == 1 ? count - 1 - index : index] + strides[axis]);
        }
    }
    const Shape& cells = grid.cell_shape;
    const auto fill = [&](std::uint64_t first, std::span<std::int64_t> ids) {
        for (std::int64_t& id : ids) {
            const std::uint64_t cell = first / corners.size();
            const std::uint64_t row = cell / cells[2];
            const std::uint64_t point =
                (row / cells[1] * grid.shape[1] + row % cells[1]) * grid.shape[2] + cell % cells[2];
            id = static_cast<std::int64_t>(point + corners[first++ % corners.size()]);
        }
    };
    constexpr std::array types{CellType::vertex, CellType::line, CellType::quad,
                               CellType::hexahedron};
    return {&grid,
            {{0, grid.shape.elements()}},
            {0, cells.elements()},
            one_type(arrays, types[strides.size()], cells.elements()),
            multiples(arrays, corners.size(), cells.elements() + 1),
            arrays.computed(concat("cells of ", grid.shape), [&](const std::string& path) {
                return arrays.file().add_values<std::int64_t>(
                    path, {cells.elements() * corners.size()}, fill);
            })};
}

/// Some cells of a mesh. Their offsets start at 0.
struct CellLists {
    Ids offsets;
    Ids connectivity;
};

CellLists read_cell_lists(const Reader& reader, const Grid& mesh, const RowRange& cells) {
    Ids offsets =
        reader.read<std::int64_t>(join(mesh.name, "offsets"), {{cells.first}, {cells.count + 1}});
    const std::int64_t start = offsets.front();
    if (start < 0 || !std::ranges::is_sorted(offsets)) {
        throw FormatError("its offsets do not ascend");
    }
    Ids ids = reader.read<std::int64_t>(join(mesh.name, "connectivity"),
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

std::size_t usual_partitions(const Reader& reader, const Grid& grid) {
    std::size_t count =
        std::clamp<std::uint64_t>(grid.cell_shape[0] / partition_rows, 1, most_usual_partitions);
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
    std::vector<Partition> partitions;
    for (const Grid& block :
         grid.kind == Grid::Kind::blocks ? std::span(grid.parts) : std::span(&grid, 1)) {
        partitions.push_back(cells_of_block(arrays, block));
    }
    partitions.resize(std::max(partitions.size(), count));
    return partitions;
}

std::vector<Partition> Partitioner::divide_mesh(ArrayWriter& arrays, const Grid& mesh,
                                                std::size_t count) {
    const Stored types = arrays.stored(join(mesh.name, "types"));
    if (count == 1) {
        return {{&mesh,
                 {{0, mesh.shape[0]}},
                 {0, mesh.cell_shape[0]},
                 types,
                 arrays.stored(join(mesh.name, "offsets")),
                 arrays.stored(join(mesh.name, "connectivity"))}};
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
        partitions[index] = {&mesh,
                             nodes_[index],
                             cells,
                             types.rows(cells.first, cells.count),
                             list("offsets", &CellLists::offsets),
                             list("connectivity", &CellLists::connectivity)};
    }
    return partitions;
}

}  // namespace cistern::program

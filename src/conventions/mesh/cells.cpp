#include "conventions/mesh/cells.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::mesh {
namespace {

/// How many nodes the cells of a type have.
struct NodeCount {
    std::size_t least = 0;
    bool is_fixed = true;
};

/// Nothing for a number that is no cell type of VTK's, or whose cells need more than their nodes.
std::optional<NodeCount> node_count_of(CellType type) {
    const auto number = static_cast<std::size_t>(type);
    // From the empty cell to the hexagonal prism, and from the quadratic edge to the triquadratic
    // pyramid.
    constexpr std::array<std::uint8_t, 17> linear{0, 1, 1, 2, 2, 3, 3,  3, 4,
                                                  4, 4, 8, 8, 6, 5, 10, 12};
    constexpr std::array<std::uint8_t, 17> curved{3, 6,  8,  10, 20, 15, 13, 9, 27,
                                                  6, 12, 18, 24, 7,  4,  6,  19};
    constexpr auto first_curved = static_cast<std::size_t>(CellType::quadratic_edge);
    constexpr std::size_t quadratic_polygon = 36;
    constexpr std::size_t convex_point_set = 41;
    constexpr std::size_t first_lagrange = 68;
    constexpr std::size_t last_bezier = 81;
    if (number < linear.size()) {
        return NodeCount{linear[number],
                         type != CellType::poly_vertex && type != CellType::poly_line &&
                             type != CellType::triangle_strip && type != CellType::polygon};
    }
    if (number >= first_curved && number < first_curved + curved.size()) {
        return NodeCount{curved[number - first_curved], number != quadratic_polygon};
    }
    if (number == convex_point_set || (number >= first_lagrange && number <= last_bezier)) {
        return NodeCount{2, false};
    }
    return std::nullopt;
}

void check_cell(std::size_t cell, CellType type, std::span<const std::int64_t> nodes,
                std::uint64_t node_count) {
    const std::optional<NodeCount> needed = node_count_of(type);
    if (!needed) {
        throw UsageError(concat("cell ", cell, ": expected a VTK cell type other than the ",
                                "polyhedron, received ", static_cast<int>(type)));
    }
    if (nodes.size() < needed->least || (needed->is_fixed && nodes.size() > needed->least)) {
        throw UsageError(concat("cell ", cell, ": expected ", needed->is_fixed ? "" : "at least ",
                                needed->least, " nodes for type ", static_cast<int>(type),
                                ", received ", nodes.size()));
    }
    for (const std::int64_t node : nodes) {
        if (static_cast<std::uint64_t>(node) >= node_count) {
            throw UsageError(concat("cell ", cell, ": expected node ids from 0 and below ",
                                    node_count, ", received ", node));
        }
    }
}

}  // namespace

void check_cells(const Cells& cells, std::uint64_t node_count) {
    if (cells.offsets.size() != cells.size() + 1 || cells.offsets.front() != 0 ||
        cells.offsets.back() != std::ssize(cells.connectivity) ||
        !std::ranges::is_sorted(cells.offsets)) {
        throw UsageError(concat("expected ", cells.size() + 1,
                                " offsets that ascend from 0 to the ", cells.connectivity.size(),
                                " node ids of ", cells.size(), " cells"));
    }
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        check_cell(cell, cells.types[cell], cells[cell], node_count);
    }
}

}  // namespace cistern::mesh

#include "xdmf/topology.hpp"

#include "names.hpp"

#include <cistern/error.hpp>

namespace cistern::program {
namespace {

struct CellKind {
    std::uint8_t vtk;
    std::int64_t xdmf;
    const char* name;
    std::size_t nodes;  ///< 0 if there may be any number.
};

constexpr std::uint8_t vtk_pixel = 8;
constexpr std::uint8_t vtk_voxel = 11;
/// In a mixed list, the types up to this one are followed by their number of nodes.
constexpr std::int64_t xdmf_polygon = 3;

/// Without the hexahedron of 27 nodes, of which ParaView 5.11 reads only 24.
constexpr auto kinds = std::to_array<CellKind>({
    {1, 1, "Polyvertex", 1},
    {2, 1, "Polyvertex", 0},
    {3, 2, "Polyline", 2},
    {4, 2, "Polyline", 0},
    {5, 4, "Triangle", 3},
    {7, xdmf_polygon, "Polygon", 0},
    {vtk_pixel, 5, "Quadrilateral", 4},
    {9, 5, "Quadrilateral", 4},
    {10, 6, "Tetrahedron", 4},
    {vtk_voxel, 9, "Hexahedron", 8},
    {12, 9, "Hexahedron", 8},
    {13, 8, "Wedge", 6},
    {14, 7, "Pyramid", 5},
    {21, 34, "Edge_3", 3},
    {22, 36, "Triangle_6", 6},
    {23, 37, "Quadrilateral_8", 8},
    {24, 38, "Tetrahedron_10", 10},
    {25, 48, "Hexahedron_20", 20},
    {26, 40, "Wedge_15", 15},
    {27, 39, "Pyramid_13", 13},
    {28, 35, "Quadrilateral_9", 9},
    {32, 41, "Wedge_18", 18},
    {33, 49, "Hexahedron_24", 24},
});

const CellKind& kind_of(std::uint8_t vtk) {
    const auto found = std::ranges::find(kinds, vtk, &CellKind::vtk);
    if (found == kinds.end()) {
        throw MismatchError("XDMF lacks VTK's cell type " + std::to_string(vtk) +
                            "; use `cistern vtkhdf`");
    }
    return *found;
}

/// Pixels and voxels list their nodes row by row, and XDMF's cells around each face.
bool has_other_order(const CellKind& kind) {
    return kind.vtk == vtk_pixel || kind.vtk == vtk_voxel;
}

std::vector<std::int64_t> mixed_list(const Reader& reader, const std::string& mesh,
                                     const std::vector<std::uint8_t>& types) {
    const auto offsets = reader.read<std::uint64_t>(joined_path(mesh, "offsets"));
    const auto ids = reader.read<std::int64_t>(joined_path(mesh, "connectivity"));
    std::vector<std::int64_t> list;
    list.reserve(types.size() + ids.size());
    for (std::size_t cell = 0; cell < types.size(); ++cell) {
        const CellKind& kind = kind_of(types[cell]);
        const std::uint64_t count = offsets[cell + 1] - offsets[cell];
        if (offsets[cell] > offsets[cell + 1] || offsets[cell + 1] > ids.size() ||
            (kind.nodes != 0 && count != kind.nodes)) {
            throw FormatError("the offsets of cell " + std::to_string(cell) + " do not fit it");
        }
        list.push_back(kind.xdmf);
        if (kind.xdmf <= xdmf_polygon) {
            list.push_back(static_cast<std::int64_t>(count));
        }
        for (std::uint64_t i = 0; i < count; ++i) {
            const bool is_swapped = has_other_order(kind) && i % 4 >= 2;
            list.push_back(ids[offsets[cell] + (is_swapped ? i ^ 1U : i)]);
        }
    }
    return list;
}

}  // namespace

void add_cells(Document& document, Node grid, const Snapshot& snapshot, const Reader& reader,
               const std::string& mesh) {
    const auto types = reader.read<std::uint8_t>(joined_path(mesh, "types"));
    if (types.empty()) {
        throw MismatchError("it has no cells in at least one iteration");
    }
    const CellKind& kind = kind_of(types.front());
    const std::string ids = joined_path(mesh, "connectivity");
    Stored list = Stored::in(snapshot, ids, reader.type(ids), reader.shape(ids));
    const bool is_mixed = std::ranges::min(types) != std::ranges::max(types) ||
                          has_other_order(kind) || list.shape[0] != types.size() * kind.nodes;
    Node node = add_node(grid, "Topology",
                         {{"TopologyType", is_mixed ? "Mixed" : kind.name},
                          {"NumberOfElements", std::to_string(types.size())}});
    if (is_mixed) {
        list = document.side_array(key_of_cells(reader, mesh),
                                   [&](IndexFile& file, const std::string& path) {
                                       return file.add_list(path, mixed_list(reader, mesh, types));
                                   });
    } else {
        node.append_attribute("NodesPerElement") = std::to_string(kind.nodes).c_str();
    }
    document.add_dataset(node, list, list.shape, type_of<std::int64_t>());
}

}  // namespace cistern::program

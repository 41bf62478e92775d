/// \file
/// Unstructured meshes: points, cells of mixed types, and values on either.
///
/// Nodes have global ids from 0. Cells follow each other in rank order. As with a `Writer`, a bad
/// argument for writing is an error of the next round, on every rank.
#pragma once

#include <cistern/reader.hpp>
#include <cistern/writer.hpp>

namespace cistern::mesh {

/// VTK's numbers, and its order of a cell's nodes. Its other types, such as the Lagrange cells,
/// may be given by number, all but the polyhedron.
enum class CellType : std::uint8_t {
    vertex = 1,
    poly_vertex = 2,
    line = 3,
    poly_line = 4,
    triangle = 5,
    triangle_strip = 6,
    polygon = 7,
    pixel = 8,
    quad = 9,
    tetra = 10,
    voxel = 11,
    hexahedron = 12,
    wedge = 13,
    pyramid = 14,
    quadratic_edge = 21,
    quadratic_triangle = 22,
    quadratic_quad = 23,
    quadratic_tetra = 24,
    quadratic_hexahedron = 25,
    quadratic_wedge = 26,
    quadratic_pyramid = 27,
};

/// A list of cells. Cell `i` has the nodes from `offsets[i]` up to `offsets[i + 1]`.
struct Cells {
    std::vector<CellType> types = {};
    std::vector<std::int64_t> offsets = {0};
    std::vector<std::int64_t> connectivity = {};  ///< Global node ids.

    [[nodiscard]] std::size_t size() const noexcept { return types.size(); }

    /// The nodes of one cell.
    [[nodiscard]] std::span<const std::int64_t> operator[](std::size_t cell) const {
        return {connectivity.data() + offsets[cell], connectivity.data() + offsets[cell + 1]};
    }

    /// Adds a cell.
    template <std::ranges::input_range Nodes = std::initializer_list<std::int64_t>>
    void push_back(CellType type, const Nodes& nodes) {
        for (const auto node : nodes) {
            connectivity.push_back(static_cast<std::int64_t>(node));
        }
        offsets.push_back(std::ssize(connectivity));
        types.push_back(type);
    }

    friend bool operator==(const Cells&, const Cells&) = default;
};

/// One rank's part of a mesh. Keep it for as long as the partition lasts, since it holds the route
/// of its nodes.
class Unstructured {
public:
    /// `name` is the mesh's group. `nodes` is `indexed(node_count, ids)`, which is `shared()` if
    /// several ranks have a node. Building one does not throw: the calls below check it.
    Unstructured(std::string name, Block nodes, Cells cells)
        : name_(std::move(name)), nodes_(std::move(nodes)), cells_(std::move(cells)) {}

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const Block& nodes() const noexcept { return nodes_; }
    [[nodiscard]] const Cells& cells() const noexcept { return cells_; }

    /// Collective. Writes the cells and the points. `points` has `axes` coordinates for each of
    /// this rank's nodes, x first. Later iterations may `reuse` the group instead.
    template <Data T>
    void write(Writer& writer, const T& points, std::size_t axes = 3,
               const DatasetOptions& options = {}) const {
        write_arrays(writer, std::nullopt, {borrow(points)}, axes, options);
    }

    /// Collective. The same with an array for each axis, as in `{borrow(x), borrow(y)}`. They are
    /// stored as they are, without a copy.
    void write(Writer& writer, const std::vector<Payload>& coordinates,
               const DatasetOptions& options = {}) const {
        write_arrays(writer, std::nullopt, coordinates, std::nullopt, options);
    }

    /// \name For a mesh that has moved
    /// Collective. As `write`, but it reuses the cells of the earlier iteration `cells_from`. The
    /// commit throws a `MismatchError` unless those are the ranks' cells, one after the other.
    /// \{
    template <Data T>
    void write_moved(Writer& writer, std::uint64_t cells_from, const T& points,
                     std::size_t axes = 3, const DatasetOptions& options = {}) const {
        write_arrays(writer, cells_from, {borrow(points)}, axes, options);
    }
    void write_moved(Writer& writer, std::uint64_t cells_from,
                     const std::vector<Payload>& coordinates,
                     const DatasetOptions& options = {}) const {
        write_arrays(writer, cells_from, coordinates, std::nullopt, options);
    }
    /// \}

    /// Local. Queues the dataset `field`, as `Writer::put` does, with `components` values for each
    /// of this rank's nodes. To allow `reuse`, give it a name outside the mesh's group.
    void put_point_field(Writer& writer, std::string_view field, Payload data,
                         std::uint64_t components = 1, const DatasetOptions& options = {}) const;

    /// Local. The same, with values for each of this rank's cells. All ranks that have cells give a
    /// field in the same round. The commit throws a `MismatchError` unless the ranks' cells, one
    /// after the other, are those of the stored mesh.
    void put_cell_field(Writer& writer, std::string_view field, Payload data,
                        std::uint64_t components = 1, const DatasetOptions& options = {}) const;

private:
    /// With `axes` there is one array for all of them, and otherwise one for each.
    void write_arrays(Writer& writer, std::optional<std::uint64_t> cells_from,
                      const std::vector<Payload>& arrays, std::optional<std::size_t> axes,
                      const DatasetOptions& options) const;
    /// Has the commit compare the cells that `path` is for with those of the mesh.
    void announce_cells(Writer& writer, std::string_view path) const;

    std::string name_;
    Block nodes_;
    Cells cells_;
    mutable std::optional<std::uint64_t> cell_count_;  ///< Of all ranks, as `write` has found it.
    mutable std::optional<std::uint64_t> digest_;  ///< Of `cells_`, once they have been checked.
};

/// A stored mesh. The names of its fields are those of datasets, sorted.
struct UnstructuredInfo {
    std::uint64_t node_count = 0;
    std::uint64_t cell_count = 0;
    std::size_t axes = 3;  ///< As written. The dataset `points` has 3, padded with 0.
    std::vector<std::string> point_fields = {};
    std::vector<std::string> cell_fields = {};
};

/// Local, like the calls below. \throws MismatchError if `name` is something else, and FormatError
/// if its parts do not fit together.
[[nodiscard]] UnstructuredInfo describe_unstructured(const Reader& reader, std::string_view name);

/// Some cells of a stored mesh, with just their nodes.
struct Submesh {
    /// With `rows_of({components})` if there are several, these two read the fields.
    Block node_rows;
    Block cell_rows;
    Cells cells = {};
    std::vector<std::int64_t> node_ids = {};  ///< Ascending.
    /// As `cells.connectivity`, with each node's index in `node_ids`.
    std::vector<std::int64_t> local_connectivity = {};
    std::vector<double> points = {};  ///< `axes` coordinates for each of `node_ids`.
    std::size_t axes = 3;
};

/// This rank's even, contiguous part of the cells; without MPI, all of them.
[[nodiscard]] Submesh read_share(const Reader& reader, std::string_view name);

/// The cells with these numbers, in this order.
[[nodiscard]] Submesh read_cells(const Reader& reader, std::string_view name,
                                 std::span<const std::int64_t> cells);

}  // namespace cistern::mesh

/// What lets a commit check that each field fits its mesh.
namespace cistern::detail {

/// Depends on the cells and on their order.
[[nodiscard]] std::uint64_t digest_of(const mesh::Cells& cells);

/// This rank gives the dataset `path` a row for each of its cells, or for some nodes, of `mesh`.
void announce_cells(Writer& writer, const std::string& path, const std::string& mesh,
                    std::uint64_t count, std::uint64_t digest);
void announce_nodes(Writer& writer, const std::string& path, const std::string& mesh);

}  // namespace cistern::detail

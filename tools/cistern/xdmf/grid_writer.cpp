#include "xdmf/grid_writer.hpp"

#include "numbers.hpp"
#include "xdmf/topology.hpp"

#include <cmath>

namespace cistern::program {
namespace {

/// Along one axis. A longer list of coordinates would make the file slow to load.
constexpr std::uint64_t most_coordinates = 1U << 16U;

/// Of the types that a viewer keeps, the nearest. It would cut unsigned integers to 32 bits.
Type viewer_type(const Type& stored) {
    const Type type = *memory_type(stored);
    if (type == type_of<std::uint64_t>()) {
        return type_of<std::int64_t>();
    }
    return type == type_of<long double>() ? type_of<double>() : type;
}

/// As in `($0 * 0.5) + $1 - 2`. A constant takes its length from the first dataset.
std::string formula(const Column& column, std::size_t& next_item) {
    std::string text = column.terms.empty() ? "($0 * 0)" : "";
    for (const Term& term : column.terms) {
        const std::string item = '$' + std::to_string(next_item++);
        const std::string product = '(' + item + " * " + exact_text(std::abs(term.factor)) + ')';
        text +=
            term.factor < 0 ? (text.empty() ? "($0 * 0) - " : " - ") : (text.empty() ? "" : " + ");
        text += term.factor == 1 ? item : product;
    }
    if (column.constant != 0) {
        text.append(column.constant < 0 ? " - " : " + ")
            .append(exact_text(std::abs(column.constant)));
    }
    return text;
}

/// Whether a function of XDMF can compute it: that only combines lists of one length.
bool is_function(const Quantity& quantity, const Shape& shape) {
    return std::ranges::all_of(quantity.columns, [&](const Column& column) {
        return (!column.ramp || shape[column.ramp->axis] == 1) &&
               std::ranges::all_of(column.terms,
                                   [&](const Term& term) { return term.fills(shape); });
    });
}

/// The first term of a quantity, if it has any.
const Term* any_term(const Quantity& quantity) {
    const auto found = std::ranges::find_if(
        quantity.columns, [](const Column& column) { return !column.terms.empty(); });
    return found == quantity.columns.end() ? nullptr : &found->terms.front();
}

const char* attribute_type(const Quantity& quantity) {
    const std::size_t width = quantity.columns.size();
    return width == 1 ? "Scalar" : width == 3 ? "Vector" : "Matrix";
}

/// ParaView reads the cells of a flat grid only if that is written with two axes.
/// \throws MismatchError if it has even fewer.
bool is_plane_of_cells(const Grid& grid) {
    if (grid.kind != Grid::Kind::structured ||
        std::ranges::none_of(grid.quantities, &Quantity::on_cells)) {
        return false;
    }
    const auto flat_axes = std::ranges::count(grid.shape, 1);
    if (flat_axes > 1) {
        throw MismatchError("XDMF has no values on the cells of a line; use `cistern vtkhdf`");
    }
    return flat_axes == 1;
}

/// The shape of a grid's points or cells, as its topology has it.
Shape as_written(const Grid& grid, const Shape& shape) {
    std::vector<std::uint64_t> extents(shape.begin(), shape.end());
    if (is_plane_of_cells(grid)) {
        extents.erase(extents.begin() + (std::ranges::find(grid.shape, 1) - grid.shape.begin()));
    }
    return extents;
}

class GridWriter {
public:
    GridWriter(Document& document, const Snapshot& snapshot)
        : document_(document), snapshot_(snapshot) {}

    void add(Node parent, const Grid& grid) {
        if (grid.kind == Grid::Kind::blocks) {
            const Node blocks = add_collection(parent, grid.name, "Spatial");
            for (const Grid& block : grid.parts) {
                add(blocks, block);
            }
            return;
        }
        const Node node = add_node(parent, "Grid", {{"Name", grid.name}, {"GridType", "Uniform"}});
        if (grid.is_rectilinear() && !is_plane_of_cells(grid)) {
            add_rectilinear(node, grid);
        } else {
            add_topology(node, grid);
            add_values(add_node(node, "Geometry", {{"GeometryType", "XYZ"}}), grid, grid.position);
        }
        for (const Quantity& quantity : grid.quantities) {
            add_values(add_node(node, "Attribute",
                                {{"Name", quantity.name},
                                 {"AttributeType", attribute_type(quantity)},
                                 {"Center", quantity.on_cells ? "Cell" : "Node"}}),
                       grid, quantity);
        }
    }

private:
    const Reader& reader() { return reader_ ? *reader_ : reader_.emplace(snapshot_.open()); }

    void add_topology(Node node, const Grid& grid) {
        if (grid.kind == Grid::Kind::unstructured) {
            add_cells(document_, node, snapshot_, reader(), grid.name);
        } else if (grid.kind == Grid::Kind::particles) {
            add_node(node, "Topology",
                     {{"TopologyType", "Polyvertex"},
                      {"NumberOfElements", extents_text(grid.shape)},
                      {"NodesPerElement", "1"}});
        } else {
            add_node(node, "Topology",
                     {{"TopologyType", is_plane_of_cells(grid) ? "2DSMesh" : "3DSMesh"},
                      {"Dimensions", extents_text(as_written(grid, grid.shape))}});
        }
    }

    /// ParaView and VisIt read an origin and a spacing in opposite orders of the axes, but agree
    /// on lists of coordinates.
    void add_rectilinear(Node node, const Grid& grid) {
        const bool as_lists = is_placed_alike(grid);
        add_node(node, "Topology",
                 {{"TopologyType", as_lists ? "3DRectMesh" : "3DCoRectMesh"},
                  {"Dimensions", extents_text(grid.shape)}});
        const Node geometry =
            add_node(node, "Geometry", {{"GeometryType", as_lists ? "VXVYVZ" : "ORIGIN_DXDYDZ"}});
        const std::vector<Column>& position = grid.position.columns;
        if (!as_lists) {
            const auto step = [&](std::size_t direction) {
                return position[direction].ramp.value_or(description::Ramp{}).step;
            };
            add_numbers(geometry,
                        {position[2].constant, position[1].constant, position[0].constant});
            add_numbers(geometry, {step(2), step(1), step(0)});
            return;
        }
        for (std::size_t direction = 0; direction < 3; ++direction) {
            const Quantity list{"", {position[direction]}};
            const Shape line = line_along(grid, direction);
            if (const Term* const stored = list.as_table(line)) {
                document_.add_dataset(geometry, part_of(*stored), {line.elements()},
                                      type_of<double>());
            } else {
                add_numbers(geometry, read_all(list, line));
            }
        }
    }

    void add_values(Node parent, const Grid& grid, const Quantity& quantity) {
        const Shape& shape = grid.shape_of(quantity);
        const Shape written = as_written(grid, shape);
        const Shape full = with_width(written, quantity.columns.size());
        const bool is_position = &quantity == &grid.position;
        // A constant takes its length from a dataset.
        const Term* const example = any_term(quantity.is_constant() && !quantity.on_cells &&
                                                     is_function(grid.position, shape)
                                                 ? grid.position
                                                 : quantity);
        if (const Term* const table = quantity.as_table(shape)) {
            const Type type = is_position ? type_of<double>() : viewer_type(table->type);
            document_.add_dataset(parent,
                                  Stored::in(snapshot_, table->dataset, table->type, table->shape),
                                  full, type);
        } else if (shape.elements() == 1 || (example == nullptr && !is_position)) {
            // A function cannot join datasets of one element.
            add_numbers(parent, read_all(quantity, shape)).attribute("Dimensions") =
                extents_text(full).c_str();
        } else if (is_function(quantity, shape)) {
            add_formulas(parent, quantity, written, *example, is_position);
        } else {
            const Stored values = document_.side_array(
                key_of(reader(), quantity, shape), [&](IndexFile& file, const std::string& path) {
                    return add_computed(file, path, reader(), quantity, shape);
                });
            document_.add_dataset(parent, values, full, type_of<double>());
        }
    }

    void add_formulas(Node parent, const Quantity& quantity, const Shape& shape,
                      const Term& example, bool is_position) {
        std::string function;
        std::vector<Term> terms;
        std::size_t next_item = 0;
        for (const Column& column : quantity.columns) {
            // Without the brackets, a comma would bind more tightly than a sum.
            function.append(function.empty() ? "(" : ", (").append(formula(column, next_item));
            function += ')';
            terms.insert(terms.end(), column.terms.begin(), column.terms.end());
        }
        // A function computes in the type of its first item.
        const bool is_single =
            !is_position && !terms.empty() && std::ranges::all_of(terms, [](const Term& term) {
                return term.type == type_of<float>();
            });
        const std::size_t width = quantity.columns.size();
        const Node item = add_node(parent, "DataItem",
                                   {{"ItemType", "Function"},
                                    {"Function", width > 1 ? "JOIN(" + function + ')' : function},
                                    {"Dimensions", extents_text(with_width(shape, width))}});
        if (is_position) {
            // ParaView keeps the points while this text stays the same, and complains if it is
            // absent.
            item.text() = document_.unique_text().c_str();
        }
        for (const Term& term : terms.empty() ? std::vector{example} : terms) {
            document_.add_dataset(item, part_of(term), shape,
                                  is_single ? type_of<float>() : type_of<double>());
        }
    }

    [[nodiscard]] Stored part_of(const Term& term) const {
        return {snapshot_.file, snapshot_.absolute(term.dataset), term.type, term.shape, term.part};
    }

    std::vector<double> read_all(const Quantity& quantity, const Shape& shape) {
        std::vector<double> values(shape.elements() * quantity.columns.size());
        read_rows(reader(), quantity, shape, 0, values);
        return values;
    }

    Document& document_;
    const Snapshot& snapshot_;
    std::optional<Reader> reader_;
};

}  // namespace

bool is_placed_alike(const Grid& grid) {
    return !grid.is_uniform() || !grid.is_rectilinear() ||
           std::ranges::max(grid.shape) <= most_coordinates;
}

void write_grid(Document& document, Node parent, const Piece& piece) {
    GridWriter(document, *piece.snapshot).add(parent, piece.grid);
}

}  // namespace cistern::program

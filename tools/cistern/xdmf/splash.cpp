/// \file
/// `cistern xdmf --splash`. Scripts edit this output, so its names and nesting are fixed.
#include "contents.hpp"
#include "conventions/description/attributes.hpp"
#include "names.hpp"
#include "numbers.hpp"
#include "reports.hpp"
#include "terminal.hpp"
#include "xdmf/items.hpp"

#include <iostream>
#include <map>

namespace cistern::program {
namespace {

/// A value of the attribute `_class`.
struct DomainClass {
    int code;
    std::string_view name;
    std::string_view suffix;
};
constexpr DomainClass grid_class{20, "Grid", "_grid"};
constexpr DomainClass poly_class{10, "Poly", "_poly"};

/// The numbers, separated by blanks; empty for an attribute of another type.
std::string numbers_text(const Attribute& attribute) {
    if (!attribute.value || !visit_number(attribute.value->type, [](auto) {})) {
        return {};
    }
    std::string text = json_text(*attribute.value);
    std::erase_if(text, [](char mark) { return mark == '[' || mark == ']' || mark == '"'; });
    std::ranges::replace(text, ',', ' ');
    return text;
}

void add_topology(Node grid, const DomainClass& kind, const Shape& shape) {
    if (kind.code == poly_class.code) {
        add_node(grid, "Topology",
                 {{"TopologyType", "Polyvertex"},
                  {"NodesPerElement", std::to_string(shape.elements())}});
        return;
    }
    const bool is_plane = shape.size() == 2;
    add_node(grid, "Topology",
             {{"TopologyType", is_plane ? "2DCoRectMesh" : "3DCoRectMesh"},
              {"Dimensions", (shape.size() == 1 ? "1 1 " : "") + extents_text(shape)}});
    const Node geometry =
        add_node(grid, "Geometry", {{"Type", is_plane ? "ORIGIN_DXDY" : "ORIGIN_DXDYDZ"}});
    for (const double origin_then_spacing : {0, 1}) {
        add_numbers(geometry, std::vector(is_plane ? 2 : 3, origin_then_spacing));
    }
}

/// Empty if nothing stands in the way of describing the dataset.
std::string obstacle(const std::string& name, const DatasetInfo& info) {
    if (info.type.kind() == Type::Kind::boolean || !visit_number(info.type, [](auto) {}) ||
        (info.type.size() != 4 && info.type.size() != 8)) {
        return "its type " + info.type.name() + " is not a number of 32 or 64 bits";
    }
    if (info.shape.elements() == 0 || info.shape.empty() || info.shape.size() > 3) {
        return "its shape is " + to_string(info.shape);
    }
    return is_addressable(name) ? "" : "XDMF cannot spell its name";
}

/// The datasets of a snapshot that can be described.
struct Domains {
    const Snapshot* snapshot;
    std::map<int, std::vector<std::string>> names_by_class;
};

Domains find_domains(const Snapshot& snapshot, Remarks& remarks) {
    const Reader reader = snapshot.open();
    Domains domains{&snapshot, {{grid_class.code, {}}, {poly_class.code, {}}}};
    const Contents contents = contents_of(reader, "", remarks);
    for (const std::string& name : contents.datasets) {
        remarks.attempt(name, [&] {
            const double code =
                description::number_of(contents.described.find(name)->attributes, "_class")
                    .value_or(0);
            const std::string reason = code == grid_class.code || code == poly_class.code
                                           ? obstacle(name, reader.info(name))
                                           : "it is no libSplash domain";
            if (!reason.empty()) {
                remarks.leave_out(name, reason);
                return;
            }
            for (const Attribute& attribute : read_attributes(reader, name)) {
                if (numbers_text(attribute).empty() && !attribute.name.starts_with('_')) {
                    remarks.leave_out(name + '@' + attribute.name, "the attribute is no number");
                }
            }
            domains.names_by_class[static_cast<int>(code)].push_back(name);
        });
    }
    return domains;
}

/// Adds a grid for each shape that the snapshot's datasets of this class have.
void add_grids(Document& document, Node parent, const Domains& domains, const DomainClass& kind,
               bool verbose) {
    const Snapshot& snapshot = *domains.snapshot;
    const Reader reader = snapshot.open();
    const std::string id = std::to_string(snapshot.iteration.value_or(0));
    std::map<std::string, Node> grids;  // By their extents.
    for (const std::string& name : domains.names_by_class.at(kind.code)) {
        const DatasetInfo info = reader.info(name);
        if (verbose) {
            std::cout << printable(snapshot.file.string() + ':' + snapshot.absolute(name)) << '\n';
        }
        Node& grid = grids[extents_text(info.shape)];
        if (!grid) {
            const std::string title =
                std::string(kind.name) + '_' + id + '_' + std::to_string(grids.size() - 1);
            grid = add_node(parent, "Grid", {{"Name", title}, {"GridType", "Uniform"}});
            add_time(grid, id);
            add_topology(grid, kind, info.shape);
        }
        const Node node = add_node(grid, "Attribute", {{"Name", name}});
        for (const Attribute& attribute : read_attributes(reader, name)) {
            const std::string value = numbers_text(attribute);
            if (!value.empty() && !attribute.name.starts_with('_')) {
                add_node(node, "Information", {{"Name", attribute.name}, {"Value", value}});
            }
        }
        document.add_dataset(node, Stored::in(snapshot, name, info.type, info.shape), info.shape,
                             info.type);
    }
}

void write_classes(const std::vector<Domains>& all, const std::filesystem::path& output,
                   std::initializer_list<DomainClass> kinds, const Xdmf& command) {
    Document document(output, command.full_paths);
    for (const DomainClass& kind : kinds) {
        Node parent = document.domain();
        if (all.size() > 1) {
            parent = add_collection(parent, std::string(kind.name) + 's', "Temporal");
        }
        for (const Domains& domains : all) {
            add_grids(document, parent, domains, kind, command.verbose);
        }
        if (all.size() > 1 && !parent.first_child()) {
            document.domain().remove_child(parent);  // VisIt fails on an empty collection.
        }
    }
    document.save();
}

}  // namespace

Status write_splash_xdmf(const std::vector<Snapshot>& snapshots,
                         const std::filesystem::path& output, const Xdmf& command) {
    Remarks remarks;
    std::vector<Domains> all;
    const Status status = for_each_readable(
        snapshots, [&](std::size_t i) { all.push_back(find_domains(snapshots[i], remarks)); });
    if (command.split) {
        for (const DomainClass& kind : {grid_class, poly_class}) {
            const std::string name =
                output.stem().string().append(kind.suffix) + output.extension().string();
            write_classes(all, output.parent_path() / name, {kind}, command);
        }
    } else {
        write_classes(all, output, {grid_class, poly_class}, command);
    }
    return std::max(status, remarks.print());
}

}  // namespace cistern::program

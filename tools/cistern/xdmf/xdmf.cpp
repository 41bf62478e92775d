/// \file
/// `cistern xdmf`: a temporal collection for each mesh and each species.
#include "terminal.hpp"
#include "xdmf/items.hpp"
#include "xdmf/scene.hpp"

#include <cistern/error.hpp>

#include <cmath>
#include <iostream>
#include <map>

namespace cistern::program {
namespace {

/// Of the types that a viewer keeps, the nearest. It would cut unsigned integers to 32 bits.
Type viewer_type(const Type& type) {
    if (type == type_of<std::uint64_t>()) {
        return type_of<std::int64_t>();
    }
    return type == type_of<long double>() ? type_of<double>() : type;
}

/// Writes the elements of one grid.
struct GridWriter {
    Document& document;
    const Snapshot& snapshot;
    const Grid& grid;

    /// As in `($0 * 0.5) + $1 - 2`. A constant takes its length from the first dataset.
    static std::string formula(const Column& column, std::size_t& next_item) {
        std::string text = column.terms.empty() ? "($0 * 0)" : "";
        for (const Column::Term& term : column.terms) {
            const std::string item = '$' + std::to_string(next_item++);
            const std::string product =
                '(' + item + " * " + exact_text(std::abs(term.factor)) + ')';
            text += term.factor < 0 ? (text.empty() ? "($0 * 0) - " : " - ")
                                    : (text.empty() ? "" : " + ");
            text += term.factor == 1 ? item : product;
        }
        if (column.constant != 0) {
            text.append(column.constant < 0 ? " - " : " + ")
                .append(exact_text(std::abs(column.constant)));
        }
        return text;
    }

    /// A function cannot join datasets of one element, so the values go into the text.
    void add_single_vector(Node parent, const std::vector<Column>& columns) const {
        const Reader reader = snapshot.open();
        std::vector<double> values;
        for (const Column& column : columns) {
            values.push_back(column.constant);
            for (const Column::Term& term : column.terms) {
                values.back() += term.factor * reader.read<double>(term.dataset).front();
            }
        }
        add_numbers(parent, values).attribute("Dimensions") =
            (extents_text(grid.shape) + " 3").c_str();
    }

    void add_vectors(Node parent, const std::vector<Column>& columns) const {
        if (grid.shape.elements() == 1) {
            return add_single_vector(parent, columns);
        }
        std::string function;
        std::vector<Column::Term> terms;
        std::size_t next_item = 0;
        for (const Column& column : columns) {
            // Without the brackets, a comma would bind more tightly than a sum.
            function.append(function.empty() ? "JOIN((" : "), (")
                .append(formula(column, next_item));
            terms.insert(terms.end(), column.terms.begin(), column.terms.end());
        }
        // A function computes in the type of its first item.
        const bool is_single = std::ranges::all_of(terms, [&](const Column::Term& term) {
            return term.type == type_of<float>() && &columns != &grid.position;
        });
        const Node item = add_node(parent, "DataItem",
                                   {{"ItemType", "Function"},
                                    {"Function", function + "))"},
                                    {"Dimensions", extents_text(grid.shape) + " 3"}});
        for (const Column::Term& term : terms) {
            document.add_dataset(item, snapshot, term.dataset, grid.shape,
                                 is_single ? type_of<float>() : type_of<double>());
        }
    }

    void add_points(Node node) const {
        const std::string extents = extents_text(grid.shape);
        if (grid.axes.empty()) {
            add_node(node, "Topology",
                     {{"TopologyType", "Polyvertex"},
                      {"NumberOfElements", extents},
                      {"NodesPerElement", "1"}});
            add_vectors(add_node(node, "Geometry", {{"GeometryType", "XYZ"}}), grid.position);
            return;
        }
        add_node(node, "Topology", {{"TopologyType", "3DCoRectMesh"}, {"Dimensions", extents}});
        const Node geometry = add_node(node, "Geometry", {{"GeometryType", "ORIGIN_DXDYDZ"}});
        for (const auto member : {&Axis::origin, &Axis::spacing}) {
            add_numbers(geometry,
                        {grid.axes[0].*member, grid.axes[1].*member, grid.axes[2].*member});
        }
    }

    void add_to(Node parent) const {
        const Node node = add_node(parent, "Grid", {{"Name", grid.name}, {"GridType", "Uniform"}});
        add_points(node);
        for (const Quantity& quantity : grid.quantities) {
            const bool is_vector = quantity.columns.size() > 1;
            const Node attribute = add_node(node, "Attribute",
                                            {{"Name", quantity.name},
                                             {"AttributeType", is_vector ? "Vector" : "Scalar"},
                                             {"Center", "Node"}});
            if (is_vector) {
                add_vectors(attribute, quantity.columns);
            } else {
                const Column::Term& term = quantity.columns.front().terms.front();
                document.add_dataset(attribute, snapshot, term.dataset, grid.shape,
                                     viewer_type(term.type));
            }
        }
    }
};

struct Piece {
    const Snapshot* snapshot;
    Grid grid;
};

struct Timeline {
    /// By name and iteration. The files of a libSplash set each give a piece of one grid.
    std::map<std::string, std::map<std::uint64_t, std::vector<Piece>>> grids;
    std::map<std::uint64_t, double> seconds;
};

Timeline read_timeline(const std::vector<Snapshot>& snapshots) {
    Timeline timeline;
    Remarks remarks;
    Progress progress("Reading");
    for (std::size_t i = 0; i < snapshots.size(); ++i) {
        progress.begin_step(i, snapshots.size());
        const Reader reader = snapshots[i].open();
        const std::uint64_t step = snapshots[i].iteration.value_or(i);
        timeline.seconds[step] =
            number_or(reader, "", "time", NAN) * number_or(reader, "", "timeUnitSI", 1);
        for (const Grid& grid : find_grids(reader, remarks)) {
            timeline.grids[grid.name][step].push_back({&snapshots[i], grid});
        }
    }
    std::ranges::for_each(remarks, warn);
    return timeline;
}

bool rises(const std::map<std::uint64_t, double>& seconds) {
    double last = -HUGE_VAL;
    return std::ranges::all_of(seconds, [&](const auto& step) {
        return std::isfinite(step.second) && std::exchange(last, step.second) < step.second;
    });
}

Node add_step(Document& document, Node series, const std::string& name,
              std::span<const Piece> pieces) {
    const Node parent = pieces.size() == 1 ? series : add_collection(series, name, "Spatial");
    for (const Piece& piece : pieces) {
        GridWriter{document, *piece.snapshot, piece.grid}.add_to(parent);
    }
    return series.last_child();
}

void write_xdmf(const std::vector<Snapshot>& snapshots, const std::filesystem::path& output,
                const Xdmf& command) {
    const Timeline timeline = read_timeline(snapshots);
    if (timeline.grids.empty()) {
        throw UsageError(in_quotes(command.paths.front()) +
                         " has no 2-D or 3-D field and no particles that XDMF can describe");
    }
    const bool has_times = rises(timeline.seconds);
    Document document(output, command.full_paths);
    for (const auto& [name, steps] : timeline.grids) {
        const Node series = add_collection(document.domain(), name, "Temporal");
        // Every series has every step, if need be an empty one: ParaView does not sort times.
        for (const auto& [step, seconds] : timeline.seconds) {
            const auto pieces = steps.find(step);
            add_time(add_step(document, series, name,
                              pieces == steps.end() ? std::span<const Piece>() : pieces->second),
                     has_times ? exact_text(seconds) : std::to_string(step));
        }
        if (command.verbose) {
            std::cout << printable(name) << ": " << counted(steps.size(), "step") << '\n';
        }
    }
    document.save();
}

/// `out/sim.xmf` for the series `out/sim_%06T.h5`; `out/sim_100.xmf` for its file.
std::filesystem::path default_output(const Run& run, const Snapshot& first) {
    std::string stem = first.file.stem();
    if (!run.is_file()) {
        stem.erase(stem.find_last_not_of("0123456789") + 1);
        stem.erase(stem.find_last_not_of("_-.") + 1);
    }
    return first.file.parent_path() / ((stem.empty() ? "series" : stem) + ".xmf");
}

}  // namespace

Status run(const Xdmf& command) {
    std::filesystem::path output = command.output;
    std::vector<Snapshot> snapshots;
    for (const std::string& path : command.paths) {
        const Run input = find_run(path);
        std::ranges::move(input.snapshots(), std::back_inserter(snapshots));
        output = output.empty() ? default_output(input, snapshots.front()) : output;
    }
    require_extension(output, {".xmf", ".xdmf"});
    std::ranges::stable_sort(snapshots, {}, &Snapshot::iteration);
    (command.splash ? write_splash_xdmf : write_xdmf)(snapshots, output, command);
    return Status::success;
}

}  // namespace cistern::program

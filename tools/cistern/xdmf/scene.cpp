#include "xdmf/scene.hpp"

#include "names.hpp"
#include "numbers.hpp"
#include "terminal.hpp"
#include "xdmf/items.hpp"

#include <map>

namespace cistern::program {
namespace {

/// The labels of the axes that lie along the viewer's X, Y and Z.
using Frame = std::string;
constexpr std::string_view usual_frame = "xyz";

/// The mesh's labels, fastest first, as far as each is x, y or z and differs from the others.
Frame labels_of(const Mesh& mesh) {
    Frame labels;
    for (const Axis& axis : mesh.axes) {
        if (axis.label.size() != 1 || usual_frame.find(axis.label) == Frame::npos ||
            labels.find(axis.label) != Frame::npos) {
            return Frame(usual_frame.substr(0, mesh.axes.size()));
        }
        labels.insert(labels.begin(), axis.label.front());
    }
    return labels;
}

Frame frame_of(const Mesh& mesh) {
    Frame frame = labels_of(mesh);
    if (std::ranges::is_sorted(frame)) {
        return Frame(usual_frame);
    }
    std::ranges::copy_if(usual_frame, std::back_inserter(frame),
                         [&](char label) { return frame.find(label) == Frame::npos; });
    return frame;
}

/// Gives a plane a third axis of one point.
Grid mesh_grid(const Mesh& mesh, const Shape& shape) {
    Grid grid{"", {1, 1, 1}, std::vector<Axis>(3), {}, {}};
    const Frame labels = labels_of(mesh);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::size_t place = 2 - frame_of(mesh).find(labels[shape.size() - 1 - axis]);
        grid.shape[place] = shape[axis];
        grid.axes[place] = mesh.axes[axis];
    }
    return grid;
}

class Finder {
public:
    Finder(const Reader& reader, Remarks& remarks) : reader_(reader), remarks_(remarks) {
        for (const std::string& name : reader.datasets()) {
            const DatasetInfo info = reader.info(name);
            const std::optional<Type> type = memory_type(info.type);
            if (info.shape.empty() || info.shape.elements() == 0) {
                continue;
            }
            if (!is_addressable(name)) {
                leave_out(name, "XDMF cannot spell its name");
            } else if (type && visit_number(*type, [](auto) {})) {
                unused_.emplace(name, Array{info.shape, *type});
            } else if (info.shape.size() > 1) {
                leave_out(name, "XDMF has no type " + info.type.name());
            }
        }
    }

    std::vector<Grid> find() && {
        std::vector<std::string> groups = reader_.groups();
        groups.insert(groups.begin(), "");
        for (const std::string& name : unused_below("")) {
            if (unused_.contains(name) && unused_.at(name).shape.size() > 1) {
                add_field(name);
            }
        }
        for (const std::string& group : groups) {
            add_species(group, join(group, "position"));
        }
        for (const std::string& group : groups) {
            const auto shape = shape_of(join(group, "x"));
            if (shape && shape == shape_of(join(group, "y")) &&
                !has_attribute(reader_, group, "unitDimension")) {
                add_species(group, group);
            }
        }
        return std::move(grids_);
    }

private:
    struct Array {
        Shape shape;
        Type type;
    };

    void leave_out(const std::string& name, const std::string& reason) {
        remarks_.insert("left out " + in_quotes(name) + ": " + reason);
    }

    [[nodiscard]] std::vector<std::string> unused_below(const std::string& group) const {
        const std::string prefix = group.empty() ? "" : group + '/';
        std::vector<std::string> names;
        for (auto at = unused_.lower_bound(prefix);
             at != unused_.end() && at->first.starts_with(prefix); ++at) {
            names.push_back(at->first);
        }
        return names;
    }

    [[nodiscard]] std::optional<Shape> shape_of(const std::string& name) const {
        const auto found = unused_.find(name);
        return found == unused_.end() ? std::nullopt : std::optional(found->second.shape);
    }

    /// Uses up a dataset of this shape, or reads a constant component. Anything else adds zero.
    void take(const std::string& name, const Shape& shape, bool in_si, Column& column) {
        if (!reader_.contains(name)) {
            return;
        }
        const double factor = in_si ? number_or(reader_, name, "unitSI", 1) : 1;
        if (shape_of(name) == shape) {
            column.terms.push_back({name, unused_.extract(name).mapped().type, factor});
        } else {
            column.constant += factor * number_or(reader_, name, "value", 0);
        }
    }

    /// The vector that `name` is a component of, if `fits` holds for all the others that are
    /// stored; otherwise the scalar.
    Quantity take_quantity(const std::string& name, const Frame& frame,
                           const std::function<bool(const std::string&)>& fits) {
        const Shape shape = unused_.at(name).shape;
        const std::string record = parent_of(name);
        std::vector<std::string> members;
        bool is_vector = !record.empty();
        for (const char label : frame) {
            const std::string member = join(record, {label});
            if (reader_.contains(member)) {
                members.push_back(member);
                is_vector =
                    is_vector && (shape_of(member) ? shape_of(member) == shape && fits(member)
                                                   : has_attribute(reader_, member, "value"));
            }
        }
        is_vector = is_vector && members.size() > 1 && std::ranges::count(members, name) == 1;
        Quantity quantity{is_vector ? record : name, std::vector<Column>(is_vector ? 3 : 1)};
        for (std::size_t i = 0; i < quantity.columns.size(); ++i) {
            take(is_vector ? join(record, {frame[i]}) : name, shape, false, quantity.columns[i]);
        }
        return quantity;
    }

    void add_field(const std::string& name) {
        const Shape shape = unused_.at(name).shape;
        if (shape.size() > 3) {
            return leave_out(name, "it has more than three axes");
        }
        const Mesh mesh = mesh_of(reader_, name, shape.size());
        if (mesh.geometry != "cartesian") {
            return leave_out(name, "its geometry is " + mesh.geometry);
        }
        const Frame frame = frame_of(mesh);
        if (frame != usual_frame) {
            remarks_.insert("the viewer's X, Y and Z are the data's " + frame.substr(0, 1) + ", " +
                            frame[1] + " and " + frame[2] + ", as X must be the fastest axis");
        }
        particle_frame_ = grids_.empty() ? frame : particle_frame_;
        const Quantity quantity = take_quantity(name, frame, [&](const std::string& other) {
            return mesh_of(reader_, other, shape.size()).axes == mesh.axes;
        });
        Grid grid = mesh_grid(mesh, shape);
        grid.name = quantity.name;
        auto home = std::ranges::find_if(grids_, [&](const Grid& other) {
            return other.shape == grid.shape && other.axes == grid.axes;
        });
        home = home == grids_.end() ? grids_.insert(home, grid) : home;
        home->quantities.push_back(quantity);
    }

    /// Does nothing unless `record` has coordinates.
    void add_species(const std::string& species, const std::string& record) {
        const std::array records = {record, join(species, "positionOffset")};
        Grid grid{species.empty() ? "particles" : species, {}, {}, std::vector<Column>(3), {}};
        for (std::size_t i = 0; i < 3; ++i) {
            for (const std::string& part : records) {
                const std::string name = join(part, {particle_frame_[i]});
                if (auto shape = shape_of(name); grid.shape.empty() && shape) {
                    grid.shape = std::move(*shape);
                }
            }
        }
        if (grid.shape.size() != 1) {
            return;
        }
        for (std::size_t i = 0; i < 3; ++i) {
            for (const std::string& part : records) {
                take(join(part, {particle_frame_[i]}), grid.shape, true, grid.position[i]);
            }
        }
        for (const std::string& name : unused_below(species)) {
            if (relative_to(species, name).starts_with("particlePatches/")) {
                unused_.erase(name);
            } else if (shape_of(name) == grid.shape) {
                Quantity quantity =
                    take_quantity(name, particle_frame_, [](const std::string&) { return true; });
                quantity.name = relative_to(species, quantity.name);
                grid.quantities.push_back(std::move(quantity));
            }
        }
        grids_.push_back(std::move(grid));
    }

    const Reader& reader_;
    Remarks& remarks_;
    std::map<std::string, Array> unused_;
    std::vector<Grid> grids_;
    Frame particle_frame_{usual_frame};
};

}  // namespace

std::vector<Grid> find_grids(const Reader& reader, Remarks& remarks) {
    return Finder(reader, remarks).find();
}

}  // namespace cistern::program

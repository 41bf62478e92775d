/// \file
/// Variables that have a row for each particle, node or cell.
#include "base/nearby.hpp"
#include "conventions/description/meaning.hpp"
#include "conventions/mesh/group.hpp"

namespace cistern::description {
namespace {

/// A wider array is an image, even if it has as many rows as there are particles.
constexpr std::uint64_t widest_row = 9;

/// Makes `rows` the axis of the owner's particles, nodes or cells, and any other a component.
void give_rows(Variable& variable, std::size_t rows, Axis::Kind kind, const std::string& owner) {
    for (Axis& axis : variable.axes) {
        axis.kind = Axis::Kind::component;
    }
    Axis& axis = variable.axes[rows];
    axis.kind = kind;
    axis.owner = owner;
    if (axis.name.empty()) {
        axis.name = last_part(owner);
        axis.name += kind == Axis::Kind::node ? "_node" : kind == Axis::Kind::cell ? "_cell" : "";
    }
}

bool is_table(const Variable& variable) {
    return !variable.constant && (variable.axes.size() == 1 || variable.axes.size() == 2);
}

void mark_unstructured(Iteration& iteration, const std::string& mesh) {
    for (Variable& part : variables_below(iteration.variables, mesh)) {
        const std::string_view name = std::string_view(part.path).substr(mesh.size() + 1);
        const bool has_nodes = name == "points" || name == "x" || name == "y" || name == "z";
        if (part.attributes.contains("centering")) {
            continue;
        }
        if (has_nodes || name == "types" || name == "offsets" || name == "connectivity") {
            part.role = Variable::Role::structure;
        }
        if ((has_nodes || name == "types") && is_table(part)) {
            give_rows(part, 0, has_nodes ? Axis::Kind::node : Axis::Kind::cell, mesh);
        }
    }
}

void mark_amr(Iteration& iteration, const std::string& mesh) {
    for (Variable& part : variables_below(iteration.variables, mesh)) {
        const std::size_t slash = part.path.find('/', mesh.size() + 1);
        const std::string level = part.path.substr(0, slash);
        if (part.path == level + "/boxes") {
            part.role = Variable::Role::structure;
        } else if (part.path.starts_with(level + "/cell_data/") && is_table(part)) {
            give_rows(part, 0, Axis::Kind::cell, level);
        }
    }
}

/// Whether no grid, mesh or species has it, and it is not the coordinates of its own axis.
bool is_free(const Variable& variable) {
    return variable.geometry.empty() && variable.role != Variable::Role::structure &&
           variable.role != Variable::Role::time &&
           std::ranges::all_of(variable.axes, [&](const Axis& axis) {
               return axis.kind == Axis::Kind::plain && axis.coordinates != variable.path;
           });
}

/// Which of its axes is the given one of the particles, if it has a few numbers for each of them.
std::optional<std::size_t> particle_axis(const Variable& variable, const Axis& particles) {
    const auto is_at = [&](std::size_t place) {
        const Axis& axis = variable.axes[place];
        return axis.length == particles.length &&
               (axis.name.empty() || axis.name == particles.name);
    };
    const Shape& shape = variable.shape;
    if (!is_free(variable) || shape.empty() || shape.size() > 2) {
        return std::nullopt;
    }
    if (is_at(0) && (shape.size() == 1 || shape[1] <= widest_row)) {
        return 0;
    }
    return shape.size() == 2 && is_at(1) && shape[0] <= 3 ? std::optional<std::size_t>(1)
                                                          : std::nullopt;
}

class SpeciesFinder {
public:
    explicit SpeciesFinder(Iteration& iteration) : iteration_(iteration) {}

    /// As in openPMD, or with all coordinates in one array.
    void by_position(const std::string& group) {
        const std::string record = joined_path(group, "position");
        const Variable* const table = iteration_.find(record);
        for (const std::string& part : {record, joined_path(group, "positionOffset")}) {
            for (const char* const name : {"x", "y", "z"}) {
                if (const Variable* const list = free_list(joined_path(part, name))) {
                    return add(group, record, list->axes[0]);
                }
            }
        }
        if (table != nullptr && is_free(*table) && table->shape.size() == 2) {
            const auto is_vector = [](std::uint64_t length) { return length == 2 || length == 3; };
            // With two or three particles, only their other variables tell rows from columns.
            const auto has_list = [&](std::uint64_t length) {
                return std::ranges::any_of(
                    variables_below(iteration_.variables, group),
                    [&](const Variable& other) { return other.shape == Shape{length}; });
            };
            const Shape& shape = table->shape;
            if (is_vector(shape[0]) &&
                (!is_vector(shape[1]) || (has_list(shape[1]) && !has_list(shape[0])))) {
                add(group, record, table->axes[1]);
            } else if (is_vector(shape[1])) {
                add(group, record, table->axes[0]);
            }
        }
    }

    /// Whatever it holds, as a group does among openPMD's particles.
    void by_place(const std::string& group) {
        for (const Variable& variable : variables_below(iteration_.variables, group)) {
            if (free_list(variable.path) != nullptr) {
                return add(group, joined_path(group, "position"), variable.axes[0]);
            }
        }
    }

    /// By a list `x`, unless that belongs to a vector or to a grid.
    void by_coordinates(const std::string& group, const Attributes& attributes) {
        const Variable* const x = free_list(joined_path(group, "x"));
        const Variable* const y = iteration_.find(joined_path(group, "y"));
        if (x == nullptr || attributes.contains("unitDimension") ||
            (y == nullptr ? group.empty() : y->shape != x->shape)) {
            return;
        }
        std::size_t records = 0;
        for (const Variable& other : variables_below(iteration_.variables, group)) {
            if (particle_axis(other, x->axes[0])) {
                ++records;
            } else if (parent_path(other.path) == group && other.shape.size() > 1 &&
                       other.axes.back().length == x->shape[0] && other.geometry.empty()) {
                return;
            }
        }
        if (records > 1) {
            add(group, group, x->axes[0]);
        }
    }

private:
    [[nodiscard]] const Variable* free_list(const std::string& path) const {
        const Variable* const found = iteration_.find(path);
        return found != nullptr && found->shape.size() == 1 && is_free(*found) ? found : nullptr;
    }

    void add(const std::string& group, const std::string& position, const Axis& given) {
        const Axis particles{given.length, given.name};
        if (std::ranges::count(iteration_.species, group, &Species::path) > 0) {
            return;
        }
        iteration_.species.push_back({group, particles.length, position});
        for (Variable& variable : variables_below(iteration_.variables, group)) {
            if (const std::optional<std::size_t> axis = particle_axis(variable, particles)) {
                variable.axes[*axis].name = particles.name;
                give_rows(variable, *axis, Axis::Kind::particle, group);
            }
        }
    }

    Iteration& iteration_;
};

}  // namespace

void find_meshes(Iteration& iteration) {
    for (const auto& [group, attributes] : iteration.groups) {
        const std::optional<std::string> kind = text_of(attributes, mesh::kind_attribute);
        if (!group.empty() && kind == name_of(mesh::Kind::unstructured)) {
            iteration.meshes.push_back({group, mesh::Kind::unstructured});
            mark_unstructured(iteration, group);
        } else if (!group.empty() && kind == name_of(mesh::Kind::amr)) {
            iteration.meshes.push_back({group, mesh::Kind::amr});
            mark_amr(iteration, group);
        }
    }
    for (Variable& field : iteration.variables) {
        const std::optional<std::string> mesh = text_of(field.attributes, "mesh");
        const std::optional<std::string> centering = text_of(field.attributes, "centering");
        if (mesh && is_table(field) && (centering == "point" || centering == "cell")) {
            give_rows(field, 0, centering == "point" ? Axis::Kind::node : Axis::Kind::cell, *mesh);
        }
    }
}

void find_species(Iteration& iteration) {
    for (Variable& variable : iteration.variables) {
        if (variable.path.find("/particlePatches/") != std::string::npos) {
            variable.role = Variable::Role::structure;
        }
    }
    std::string home = text_of(iteration.file_attributes, "particlesPath").value_or("");
    home.erase(home.find_last_not_of('/') + 1);
    SpeciesFinder finder(iteration);
    // The iteration itself comes last, or it would take the particles of the groups in it.
    const auto inner =
        std::ranges::subrange(std::next(iteration.groups.begin()), iteration.groups.end());
    for (const auto& [group, attributes] : inner) {
        finder.by_position(group);
        if (!home.empty() && parent_path(group) == home) {
            finder.by_place(group);
        }
    }
    for (const auto& [group, attributes] : inner) {
        finder.by_coordinates(group, attributes);
    }
    finder.by_position("");
    finder.by_coordinates("", iteration.groups.at(""));
    std::ranges::sort(iteration.species, {}, &Species::path);
}

}  // namespace cistern::description

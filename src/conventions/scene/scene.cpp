#include "conventions/scene/scene.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/path.hpp"
#include "conventions/description/attributes.hpp"
#include "conventions/scene/placement.hpp"
#include "conventions/scene/pool.hpp"

namespace cistern::description {
namespace {

/// A viewer holds a constant's value at every point, so on a larger grid it gets only the corners.
constexpr std::uint64_t most_constant_points = 1U << 15U;

void keep_corners(Placement& placement) {
    for (Column& column : placement.position) {
        if (column.ramp && placement.shape[column.ramp->axis] > 2) {
            column.ramp->step *= static_cast<double>(placement.shape[column.ramp->axis] - 1);
            placement.shape[column.ramp->axis] = 2;
        }
    }
}

/// Two components on a plane lie along its two directions.
void complete_vector(Quantity& quantity, const Placement& placement) {
    const auto is_flat = [&](const Column& column) {
        return column.terms.empty() && (!column.ramp || placement.shape[column.ramp->axis] == 1);
    };
    if (quantity.columns.size() == 2 && std::ranges::count_if(placement.position, is_flat) == 1) {
        const auto across =
            std::ranges::find_if(placement.position, is_flat) - placement.position.begin();
        quantity.columns.emplace(quantity.columns.begin() + across);
    }
}

/// Makes the one-dimensional grid of a scattered placement a list of particles.
void scatter(Placement& placement) {
    placement.shape = {placement.shape.elements()};
    std::ranges::fill(placement.along, 0);
    for (Column& column : placement.position) {
        if (column.ramp) {
            column.ramp->axis = 0;
        }
        for (Term& term : column.terms) {
            std::ranges::fill(term.along, 0);
        }
    }
}

std::string common_group(std::string group, std::string_view path) {
    while (!group.empty() && !is_within(path, group)) {
        group = std::string(parent_path(group));
    }
    return group;
}

/// Puts the arrays that belong to no species and no mesh on structured grids.
class Fields {
public:
    Fields(const Reader& reader, const Iteration& iteration, Pool& pool)
        : placer_(reader, iteration), pool_(pool) {}

    void add(const Variable& variable) {
        Placement placement = placer_.place(variable);
        for (const Column& column : placement.position) {
            for (const Term& term : column.terms) {
                pool_.expect_usable(term.dataset);
            }
        }
        for (const std::string& name : variable.absent_coordinates) {
            pool_.remark(variable.path,
                         "names the coordinates " + quote(name) + ", which are absent");
        }
        for (const std::string& path : placement.unused) {
            pool_.remark(variable.path, "is not placed by the coordinates " + quote(path) +
                                            ", which do not fit it");
        }
        const auto is_alike = [&](const Variable& other) {
            const Placement other_placement = placer_.place(other);
            return other_placement.position == placement.position && !other_placement.components;
        };
        std::optional<Quantity> vector;
        if (!placement.components && !placement.is_scattered) {
            vector = pool_.take_vector(variable, placement.along, is_alike);
        } else if (placement.is_scattered) {
            scatter(placement);
        }
        Quantity quantity =
            vector ? *vector : pool_.take(variable, placement.along, placement.components);
        quantity.on_cells = placement.on_cells;
        if (!placement.is_scattered) {
            complete_vector(quantity, placement);
        }
        if (variable.constant && placement.coordinates.empty() &&
            placement.shape.elements() > most_constant_points) {
            keep_corners(placement);
        }
        Entry& entry = entry_of(placement, quantity.name);
        entry.home = common_group(entry.home, parent_path(quantity.name));
        entry.grid.quantities.push_back(std::move(quantity));
    }

    /// Grids become the blocks of one if each lies, with its coordinates, in a group of its own,
    /// the names of those groups differ only in their digits, and they have the same quantities.
    [[nodiscard]] std::vector<Grid> grids() && {
        std::map<std::string, std::vector<Entry*>> families;
        for (Entry& entry : entries_) {
            if (!entry.home.empty() && entry.grid.kind == Grid::Kind::structured) {
                families[family_of(entry)].push_back(&entry);
            }
        }
        std::vector<Grid> grids;
        for (Entry& entry : entries_) {
            if (entry.home.empty() || entry.grid.kind != Grid::Kind::structured) {
                grids.push_back(entry.grid);
            } else if (const auto& family = families.at(family_of(entry));
                       family.front() == &entry) {
                grids.push_back(family.size() == 1 ? entry.grid : join_blocks(family));
            }
        }
        return grids;
    }

private:
    struct Entry {
        Grid grid;
        /// The smallest group with its coordinates and quantities. Empty if it has no coordinates.
        std::string home;
    };

    Entry& entry_of(const Placement& placement, const std::string& name) {
        std::string home(placement.coordinates.empty() ? ""
                                                       : parent_path(placement.coordinates[0]));
        for (const std::string& path : placement.coordinates) {
            home = common_group(home, parent_path(path));
        }
        auto& candidates = places_[{home, {placement.shape.begin(), placement.shape.end()}}];
        for (const std::size_t index : candidates) {
            if (entries_[index].grid.position.columns == placement.position) {
                return entries_[index];
            }
        }
        candidates.push_back(entries_.size());
        Grid grid{placement.is_scattered ? Grid::Kind::particles : Grid::Kind::structured,
                  name,
                  placement.shape,
                  placement.shape,
                  {"", placement.position}};
        for (std::uint64_t& length : grid.cell_shape) {
            length -= length > 1 && !placement.is_scattered ? 1 : 0;
        }
        return entries_.emplace_back(Entry{std::move(grid), std::move(home)});
    }

    static std::string family_of(const Entry& entry) {
        std::string name(last_part(entry.home));
        std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
        std::string family = joined_path(parent_path(entry.home), name + '#');
        for (const Quantity& quantity : entry.grid.quantities) {
            family += concat('\0', quantity.name.substr(entry.home.size()), '\0',
                             quantity.columns.size(), quantity.on_cells ? 'c' : 'p');
        }
        return family;
    }

    static Grid join_blocks(const std::vector<Entry*>& family) {
        Grid whole{Grid::Kind::blocks, ""};
        for (const Entry* const entry : family) {
            Grid& block = whole.parts.emplace_back(entry->grid);
            block.name = entry->home;
            for (Quantity& quantity : block.quantities) {
                quantity.name.erase(0, entry->home.size() + 1);
            }
        }
        const Grid& first = whole.parts.front();
        whole.name = joined_path(parent_path(first.name), first.quantities.front().name);
        return whole;
    }

    Placer placer_;
    Pool& pool_;
    std::vector<Entry> entries_;
    /// The places in `entries_` of the grids with coordinates in this group, and of this shape.
    std::map<std::pair<std::string, std::vector<std::uint64_t>>, std::vector<std::size_t>> places_;
};

}  // namespace

bool Grid::is_uniform() const { return kind == Kind::structured && position.is_constant(); }

bool Grid::is_rectilinear() const {
    for (std::size_t direction = 0; direction < position.columns.size(); ++direction) {
        const Column& column = position.columns[direction];
        if (column.ramp && column.ramp->axis != 2 - direction && shape[column.ramp->axis] > 1) {
            return false;
        }
        for (const Term& term : column.terms) {
            for (std::size_t axis = 0; axis < term.along.size(); ++axis) {
                if (term.part.shape[axis] > 1 && term.along[axis] != 2 - direction) {
                    return false;
                }
            }
        }
    }
    return kind == Kind::structured;
}

Scene scene_of(const Reader& reader, const Iteration& iteration, const Obstacle& obstacle) {
    Scene scene;
    Pool pool(iteration, obstacle, scene.notes);
    std::vector<std::optional<Grid>> others;
    others.reserve(iteration.species.size() + iteration.meshes.size());
    for (const Species& species : iteration.species) {
        others.push_back(take_species(iteration, species, pool));
    }
    for (const mesh::Entry& mesh : iteration.meshes) {
        others.push_back(take_mesh(reader, iteration, mesh, pool));
    }
    Fields fields(reader, iteration, pool);
    // Constants come last, since they join the vectors that stored components make.
    for (const bool constants : {false, true}) {
        for (const Variable& variable : iteration.variables) {
            if (variable.role != Variable::Role::data ||
                variable.constant.has_value() != constants || pool.find(variable.path) == nullptr) {
                continue;
            }
            if (std::ranges::any_of(variable.axes, [](const Axis& axis) {
                    return axis.kind != Axis::Kind::plain && axis.kind != Axis::Kind::mode;
                })) {
                pool.leave_out(variable.path,
                               "its mesh or species has no points that can be shown");
            } else {
                pool.attempt(variable.path, [&] { fields.add(variable); });
            }
        }
    }
    scene.grids = std::move(fields).grids();
    for (std::optional<Grid>& grid : others) {
        if (grid) {
            scene.grids.push_back(std::move(*grid));
        }
    }
    return scene;
}

}  // namespace cistern::description

/// \file
/// Where one array of a structured grid lies.
#pragma once

#include "conventions/scene/directions.hpp"
#include "conventions/scene/scene.hpp"

namespace cistern::description {

struct Placement {
    Shape shape;                   ///< Of the points, with three axes.
    std::vector<Column> position;  ///< X, Y and Z.
    bool on_cells = false;
    std::vector<std::size_t> along = {};         ///< As in a `Term`.
    std::optional<std::size_t> components = {};  ///< The variable's axis that has them.
    std::vector<std::string> coordinates = {};   ///< The variables that place it.
    std::vector<std::string> unused = {};        ///< Those that it names, and that do not fit.
    bool is_scattered = false;  ///< It has one axis, whose points need not form a line.
};

class Placer {
public:
    Placer(const Reader& reader, const Iteration& iteration);

    /// \throws MismatchError, which says why a variable lies on no grid, and what reading throws.
    [[nodiscard]] Placement place(const Variable& variable);

    /// The same as `place(variable).components`, also for one that lies on no grid.
    [[nodiscard]] std::optional<std::size_t> components_of(const Variable& variable) const;

private:
    /// One of the variable's axes.
    struct Side {
        std::size_t axis;
        Direction direction;
        const Variable* list;     ///< Its coordinates, if they are numbers.
        bool is_spanned = false;  ///< An auxiliary coordinate changes along it.
    };

    /// One of those that CF's attribute `coordinates` names.
    struct Auxiliary {
        const Variable* variable;
        std::vector<std::size_t> axes;  ///< For each of its own, that of the placed variable.
        Direction direction;
    };

    /// The group of a variable, and the names and lengths of some of its axes.
    using Signature = std::pair<std::string, std::vector<std::pair<std::string, std::uint64_t>>>;

    [[nodiscard]] static Signature signature_of(const Variable& variable,
                                                std::optional<std::size_t> without = {});
    [[nodiscard]] const std::vector<std::string>& named_coordinates(const Variable& variable) const;
    [[nodiscard]] std::vector<Auxiliary> find_auxiliaries(const Variable& variable,
                                                          Placement& placement) const;
    [[nodiscard]] std::vector<Side> find_sides(const Variable& variable,
                                               const std::vector<Auxiliary>& auxiliaries) const;
    [[nodiscard]] std::optional<std::size_t> find_components(const Variable& variable,
                                                             const std::vector<Side>& sides) const;
    static void direct(std::vector<Side>& sides, const std::vector<Auxiliary>& auxiliaries);
    [[nodiscard]] Column column_along(const Axis& axis, const Variable* list,
                                      std::size_t grid_axis);

    const Reader& reader_;
    const Iteration& iteration_;
    /// A variable of each signature; if there is one, one that names coordinates.
    std::map<Signature, const Variable*> examples_;
    std::map<std::string, std::optional<Ruler>> rulers_;  ///< Of lists of coordinates.
};

}  // namespace cistern::description

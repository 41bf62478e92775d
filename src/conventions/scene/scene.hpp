/// \file
/// Where the variables of an iteration lie in space: its grids, particles and meshes. This is the
/// part of a description that only pictures need. Unlike the rest, it reads coordinates.
#pragma once

#include "conventions/scene/quantity.hpp"

namespace cistern::description {

/// Points, and the quantities on them or on their cells.
struct Grid {
    enum class Kind : std::uint8_t {
        structured,    ///< Its `shape` has three axes, slowest first.
        particles,     ///< For these two it has one.
        unstructured,  ///< Its cells are those of the mesh `name`.
        blocks,        ///< Its `parts` are structured grids with the same quantities.
        amr,           ///< Its `parts` are the levels that have patches.
        /// A list of cells, which the group `name` divides into patches. Its position has the
        /// origin of their indices, and the size of a cell along each axis that the mesh has.
        level,
    };

    Kind kind = Kind::structured;
    std::string name;
    Shape shape = {};        ///< Of its points.
    Shape cell_shape = {};   ///< Of its cells; one cell along a flat axis.
    Quantity position = {};  ///< X, Y and Z.
    std::vector<Quantity> quantities = {};
    std::vector<Grid> parts = {};

    [[nodiscard]] const Shape& shape_of(const Quantity& quantity) const {
        return quantity.on_cells ? cell_shape : shape;
    }

    /// Of a structured grid: whether no variable is part of its position.
    [[nodiscard]] bool is_uniform() const;
    /// Whether X changes only along its last axis, Y along the middle one, and Z along the first.
    [[nodiscard]] bool is_rectilinear() const;
};

/// What the user should know about one object.
struct Note {
    enum class Kind : std::uint8_t {
        remark,
        left_out,
        lost,  ///< It is left out since it is damaged or unreadable.
    };

    Kind kind = Kind::remark;
    std::string path;
    std::string text;
};

struct Scene {
    std::vector<Grid> grids;
    std::vector<Note> notes;
};

/// Why a viewer cannot show a variable of numbers; empty if it can.
using Obstacle = std::function<std::string(const Variable&)>;

/// Variables on the same points share a grid, which is named after the first. Every variable of
/// data that is on no grid gets a note.
[[nodiscard]] Scene scene_of(const Reader& reader, const Iteration& iteration,
                             const Obstacle& obstacle);

}  // namespace cistern::description

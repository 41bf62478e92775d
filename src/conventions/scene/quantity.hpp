/// \file
/// Numbers at the points of a grid, in terms of the stored ones.
#pragma once

#include <cistern/detail/description.hpp>

namespace cistern::description {

/// A multiple of a box of a dataset.
struct Term {
    std::string dataset;
    Type type;
    Shape shape;  ///< Of the dataset.
    Box part;
    /// For each axis of the dataset, the grid's axis along which it runs. It is of no account where
    /// `part` has one element. Along the grid's other axes the values repeat.
    std::vector<std::size_t> along;
    double factor = 1;

    /// Whether `part` has a value for each point of a grid, in their order.
    [[nodiscard]] bool fills(const Shape& grid) const;

    friend bool operator==(const Term&, const Term&) = default;
};

/// A multiple of the index along one of the grid's axes.
struct Ramp {
    std::size_t axis = 0;
    double step = 1;

    friend bool operator==(const Ramp&, const Ramp&) = default;
};

/// One number at each point: the sum of these.
struct Column {
    double constant = 0;
    std::optional<Ramp> ramp = {};
    std::vector<Term> terms = {};

    friend bool operator==(const Column&, const Column&) = default;
};

struct Quantity {
    std::string name;
    std::vector<Column> columns;  ///< Three are a vector along X, Y and Z.
    bool on_cells = false;

    /// Whether no dataset is part of it.
    [[nodiscard]] bool is_constant() const;

    /// Whether each column is a constant, or stored as it is for a grid of this shape.
    [[nodiscard]] bool is_stored(const Shape& grid) const;

    /// The first term, if the quantity is all of one dataset, with its columns on the last axis.
    [[nodiscard]] const Term* as_table(const Shape& grid) const;
};

/// The values of a variable whose axes run `along` those of a grid, unpacked. Of a `component`
/// axis, it takes the given index.
struct Component {
    std::size_t axis = 0;
    std::uint64_t index = 0;
};
[[nodiscard]] Column column_of(const Variable& variable, std::vector<std::size_t> along,
                               std::optional<Component> component = {});

/// `sum += factor * column`. \pre `column` has no ramp.
void add_to(Column& sum, const Column& column, double factor);

/// Fills `rows` with all columns of the points from number `first` on, in C order.
void read_rows(const Reader& reader, const Quantity& quantity, const Shape& grid,
               std::uint64_t first, std::span<double> rows);

/// The ruler that a list of coordinates follows within `tolerance` times its spacing, if any.
[[nodiscard]] std::optional<Ruler> ruler_of(const Reader& reader, const Variable& list,
                                            double tolerance);

}  // namespace cistern::description

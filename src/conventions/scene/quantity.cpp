#include "conventions/scene/quantity.hpp"

#include "conventions/description/attributes.hpp"

#include <cmath>

namespace cistern::description {
namespace {

std::vector<double> read_numbers(const Reader& reader, const Term& term, const Box& box) {
    if (term.type.kind() != Type::Kind::boolean) {
        return reader.read<double>(term.dataset, box);
    }
    const std::vector<bool> truths = reader.read<bool>(term.dataset, box);
    return {truths.begin(), truths.end()};
}

/// Calls `visit` with the number of each point in a box of `shape`, and with the sum of its indices
/// times `strides`. It has at most three axes.
template <class Visit>
void for_each_point(const Shape& shape, const Shape& strides, const Visit& visit) {
    std::array<std::uint64_t, 3> counts{1, 1, 1};
    std::array<std::uint64_t, 3> steps{};
    std::ranges::copy_backward(shape, counts.end());
    std::ranges::copy_backward(strides, steps.end());
    std::size_t point = 0;
    for (std::uint64_t k = 0; k < counts[0]; ++k) {
        for (std::uint64_t j = 0; j < counts[1]; ++j) {
            for (std::uint64_t i = 0; i < counts[2]; ++i) {
                visit(point++, k * steps[0] + j * steps[1] + i * steps[2]);
            }
        }
    }
}

/// Sets every `width`th number from `out` on.
void read_box(const Reader& reader, const Column& column, const Box& box, double* out,
              std::size_t width) {
    const Ramp ramp = column.ramp.value_or(Ramp{0, 0});
    Shape strides = Shape::filled(box.shape.size(), 0);
    strides[ramp.axis] = 1;
    for_each_point(box.shape, strides, [&](std::size_t point, std::uint64_t index) {
        out[point * width] =
            column.constant + ramp.step * static_cast<double>(box.offset[ramp.axis] + index);
    });
    for (const Term& term : column.terms) {
        Box part = term.part;
        strides = Shape::filled(box.shape.size(), 0);
        std::uint64_t stride = 1;
        for (std::size_t axis = part.shape.size(); axis-- > 0;) {
            if (part.shape[axis] > 1) {
                part.offset[axis] += box.offset[term.along[axis]];
                part.shape[axis] = box.shape[term.along[axis]];
                strides[term.along[axis]] = std::exchange(stride, stride * part.shape[axis]);
            }
        }
        const std::vector<double> values = read_numbers(reader, term, part);
        for_each_point(box.shape, strides, [&](std::size_t point, std::uint64_t index) {
            out[point * width] += term.factor * values[index];
        });
    }
}

/// The largest box of at most `count` points that follow each other from number `first` on.
Box box_from(const Shape& grid, std::uint64_t first, std::uint64_t count) {
    Box box{grid, Shape::filled(grid.size(), 1)};
    bool may_grow = true;
    for (std::size_t axis = grid.size(); axis-- > 0; first /= grid[axis]) {
        box.offset[axis] = first % grid[axis];
        if (may_grow) {
            box.shape[axis] = std::min(grid[axis] - box.offset[axis], count);
            count /= grid[axis];
            may_grow = box.shape[axis] == grid[axis];
        }
    }
    return box;
}

}  // namespace

bool Term::fills(const Shape& grid) const {
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < along.size(); ++axis) {
        if (part.shape[axis] > 1) {
            order.push_back(along[axis]);
        }
    }
    return part.shape.elements() == grid.elements() && std::ranges::is_sorted(order);
}

bool Quantity::is_constant() const {
    return std::ranges::all_of(columns, [](const Column& column) { return column.terms.empty(); });
}

bool Quantity::is_stored(const Shape& grid) const {
    return std::ranges::all_of(columns, [&](const Column& column) {
        const std::vector<Term>& terms = column.terms;
        return !column.ramp && (terms.empty() || (terms.size() == 1 && terms[0].factor == 1 &&
                                                  column.constant == 0 && terms[0].fills(grid)));
    });
}

const Term* Quantity::as_table(const Shape& grid) const {
    if (!is_stored(grid) || columns[0].terms.empty()) {
        return nullptr;
    }
    const Term& first = columns[0].terms[0];
    for (std::size_t index = 1; index < columns.size(); ++index) {
        const std::vector<Term>& terms = columns[index].terms;
        if (terms.empty() || terms[0].dataset != first.dataset ||
            terms[0].part.offset[first.shape.size() - 1] != index) {
            return nullptr;
        }
    }
    return first.shape.elements() == grid.elements() * columns.size() ? &first : nullptr;
}

Column column_of(const Variable& variable, std::vector<std::size_t> along,
                 std::optional<Component> component) {
    if (variable.constant) {
        const std::vector<double> value = numbers_in(*variable.constant);
        return {value.empty() ? std::to_integer<int>(variable.constant->bytes[0]) : value[0]};
    }
    Box part{Shape::filled(variable.shape.size(), 0), variable.shape};
    if (component) {
        part.offset[component->axis] = component->index;
        part.shape[component->axis] = 1;
    }
    return {variable.add_offset,
            {},
            {{variable.path, variable.type, variable.shape, part, std::move(along),
              variable.scale_factor}}};
}

void add_to(Column& sum, const Column& column, double factor) {
    sum.constant += factor * column.constant;
    for (const Term& term : column.terms) {
        sum.terms.emplace_back(term).factor *= factor;
    }
}

void read_rows(const Reader& reader, const Quantity& quantity, const Shape& grid,
               std::uint64_t first, std::span<double> rows) {
    const std::size_t width = quantity.columns.size();
    while (!rows.empty()) {
        const Box box = box_from(grid, first, rows.size() / width);
        for (std::size_t index = 0; index < width; ++index) {
            read_box(reader, quantity.columns[index], box, &rows[index], width);
        }
        first += box.shape.elements();
        rows = rows.subspan(box.shape.elements() * width);
    }
}

std::optional<Ruler> ruler_of(const Reader& reader, const Variable& list, double tolerance) {
    constexpr std::uint64_t piece = 1U << 16U;
    const std::uint64_t count = list.shape[0];
    Quantity places{"", {{}}};
    add_to(places.columns[0], column_of(list, {0}), list.unit_si);
    std::vector<double> values(std::min(count, piece));
    const auto place_of = [&](std::uint64_t index) {
        read_rows(reader, places, list.shape, index, std::span(values).first(1));
        return values[0];
    };
    Ruler ruler{place_of(0)};
    if (count > 1) {
        ruler.spacing = (place_of(count - 1) - ruler.origin) / static_cast<double>(count - 1);
    }
    bool is_even = std::isfinite(ruler.origin) && std::isnormal(ruler.spacing);
    for (std::uint64_t first = 0; is_even && first < count; first += piece) {
        values.resize(std::min(piece, count - first));
        read_rows(reader, places, list.shape, first, values);
        for (std::size_t i = 0; is_even && i < values.size(); ++i) {
            const double index = (values[i] - ruler.origin) / ruler.spacing;
            is_even = std::abs(index - static_cast<double>(first + i)) <= tolerance;
        }
    }
    return is_even ? std::optional(ruler) : std::nullopt;
}

}  // namespace cistern::description

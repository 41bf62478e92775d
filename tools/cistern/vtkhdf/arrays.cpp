#include "vtkhdf/arrays.hpp"

#include "numbers.hpp"
#include "pieces.hpp"

namespace cistern::program {
namespace {

/// Of the types that VTK has, one that holds all of the values.
Type array_type(const std::vector<Segment>& segments, ArrayWriter::Use use) {
    std::optional<Type> common;
    bool needs_fractions = use == ArrayWriter::Use::coordinates;
    for (const Segment& segment : segments) {
        if (!segment.quantity->is_stored(segment.grid)) {
            return type_of<double>();
        }
        for (const Column& column : segment.quantity->columns) {
            needs_fractions = needs_fractions || column.terms.empty();
            for (const Term& term : column.terms) {
                const Type type = *memory_type(term.type);
                common = !common || common == type ? type : type_of<double>();
            }
        }
    }
    if (!common || common == type_of<long double>() ||
        (needs_fractions && common != type_of<float>())) {
        return type_of<double>();
    }
    return common->kind() == Type::Kind::boolean ? type_of<std::uint8_t>() : *common;
}

/// `count` components from number `first` on, in a box of an array that has `width` of them.
Box components_of(const Box& box, std::size_t width, std::size_t first, std::size_t count) {
    if (width == 1) {
        return box;
    }
    Box part{with_width(box.offset, width), with_width(box.shape, width)};
    part.offset[box.shape.size()] = first;
    part.shape[box.shape.size()] = count;
    return part;
}

}  // namespace

void ArrayWriter::begin(std::string_view type, std::array<int, 2> version) {
    file_.set_attribute("VTKHDF", "Version", version);
    file_.set_attribute("VTKHDF", "Type", type);
}

void ArrayWriter::add(const std::string& path, const Shape& shape,
                      const std::vector<Segment>& segments, Use use) {
    const Type type = array_type(segments, use);
    std::vector<std::pair<Stored, Box>> parts;
    keys_.clear();
    for (const Segment& segment : segments) {
        add_parts(segment, type, parts);
    }
    file_.add_array(path, type, with_width(shape, segments.front().quantity->columns.size()),
                    parts);
}

void ArrayWriter::add_parts(const Segment& segment, const Type& type,
                            std::vector<std::pair<Stored, Box>>& parts) {
    const Quantity& quantity = *segment.quantity;
    const std::size_t width = quantity.columns.size();
    const RowRange rows = segment.rows.value_or(RowRange{0, segment.grid.elements()});
    const Box all = components_of(segment.target, width, 0, width);
    if (!quantity.is_stored(segment.grid)) {
        if (!keys_.contains(&quantity)) {
            keys_.emplace(&quantity, key_of(reader(), quantity, segment.grid));
        }
        const Stored values = computed(keys_.at(&quantity), [&](const std::string& path) {
            return add_computed(file_, path, reader(), quantity, segment.grid);
        });
        parts.emplace_back(values.rows(rows.first, rows.count), all);
    } else if (const Term* const table = quantity.as_table(segment.grid)) {
        const Stored values = Stored::in(snapshot_, table->dataset, table->type, table->shape);
        parts.emplace_back(
            rows.count < segment.grid.elements() ? values.rows(rows.first, rows.count) : values,
            all);
    } else {
        for (std::size_t index = 0; index < width; ++index) {
            const Column& column = quantity.columns[index];
            const Box target = components_of(segment.target, width, index, 1);
            parts.emplace_back(column.terms.empty() ? uniform(type, target.shape, column.constant)
                                                    : part_of(column.terms.front(), segment),
                               target);
        }
    }
}

Stored ArrayWriter::part_of(const Term& term, const Segment& segment) const {
    Stored values = Stored::in(snapshot_, term.dataset, term.type, term.shape);
    values.part = term.part;
    for (std::size_t axis = 0; segment.rows && axis < term.shape.size(); ++axis) {
        if (term.part.shape[axis] > 1) {
            values.part.offset[axis] = segment.rows->first;
            values.part.shape[axis] = segment.rows->count;
        }
    }
    return values;
}

void ArrayWriter::for_each_quantity(
    const std::string& group, const Grid& grid,
    const std::function<void(const std::string&, std::size_t)>& add_at) {
    file_.add_group(group + "/PointData");
    file_.add_group(group + "/CellData");
    FlatNames names;
    for (std::size_t index = 0; const Quantity& quantity : grid.quantities) {
        add_at(
            group + (quantity.on_cells ? "/CellData/" : "/PointData/") + names.take(quantity.name),
            index++);
    }
}

Stored ArrayWriter::stored(const std::string& dataset) const {
    return Stored::in(snapshot_, dataset, reader().type(dataset), reader().shape(dataset));
}

// Readers ignore what lies outside the group VTKHDF.
Stored ArrayWriter::uniform(const Type& type, const Shape& shape, double value) {
    return file_.add_uniform("constants/" + std::to_string(constants_++), type, shape, value);
}

Stored ArrayWriter::computed(const std::string& key,
                             const std::function<Stored(const std::string&)>& write) {
    if (const auto found = known_.find(key); found != known_.end()) {
        return found->second;
    }
    if (!added_.contains(key)) {
        added_.emplace(key, write("computed/" + std::to_string(added_.size())));
    }
    return added_.at(key);
}

void ArrayWriter::save() {
    file_.save();
    known_.merge(added_);
}

}  // namespace cistern::program

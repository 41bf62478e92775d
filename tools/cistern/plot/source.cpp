#include "plot/source.hpp"

#include "contents.hpp"
#include "pieces.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <cmath>

namespace cistern::program {
namespace {

Field choose_number(const std::vector<Field>& numbers, const Type& stored, const Plot& command) {
    std::string choices;
    for (const Field& number : numbers) {
        if (is_member(number, command.member)) {
            return number;
        }
        choices.append(choices.empty() ? "" : ", ")
            .append(number.name.substr(number.name.starts_with('.') ? 1 : 0));
    }
    for (const Field& part : other_parts_of(stored)) {
        if (is_member(part, command.member)) {
            throw UsageError(in_quotes(command.name + part.name) + " is " + part.type.name() +
                             ", not a number");
        }
    }
    throw UsageError(in_quotes(command.name) +
                     (choices.empty() ? " has no members" : " needs a --member out of " + choices));
}

/// Nothing if the object is a dataset. \throws NotFoundError if it is neither.
std::optional<Constant> as_constant(const Object& object) {
    Remarks of_others;
    Contents contents = contents_of(object.reader, object.name, of_others);
    if (contents.datasets == std::vector{object.name}) {
        return std::nullopt;
    }
    for (const Constant& constant : contents.constants) {
        if (constant.name == object.name) {
            return constant;
        }
        contents.datasets.push_back(constant.name);
    }
    of_others.print();
    fail_unknown("dataset", object.name, object.snapshot.file, contents.datasets);
}

DatasetInfo describe(const Constant& constant) {
    if (!constant.shape) {
        warn("the constant " + in_quotes(constant.name) + " has no shape, and counts as one value");
    }
    return {constant.shape.value_or(Shape{}), constant.value.type, {}, {}};
}

void to_values(const Source& source, std::span<const std::byte> elements,
               std::vector<double>& values) {
    visit_number(source.number.type, [&]<class T>(T /*zero*/) {
        gather<double, T>(elements, source.type.size(), source.number, values);
        if (!source.missing.empty()) {
            std::vector<T> exact;
            gather<T, T>(elements, source.type.size(), source.number, exact);
            for (std::size_t i = 0; i < values.size(); ++i) {
                values[i] = source.missing.contains(exact[i]) ? NAN : values[i];
            }
        }
    });
}

/// Names the axes after the dataset's dimensions. As in netCDF, their coordinates are the dataset
/// of that name in its own group, or in the nearest one above.
std::vector<std::string> apply_dimensions(const Object& object, const DatasetInfo& info,
                                          Mesh& mesh) {
    std::vector<std::string> coordinates(info.shape.size());
    for (std::size_t axis = 0; axis < info.dimensions.size() && !mesh.in_metres; ++axis) {
        for (std::string group = object.name; !group.empty() && coordinates[axis].empty();) {
            group = parent_of(group);
            const std::string name = join(group, info.dimensions[axis]);
            if (is_list(object.reader, name, info.shape[axis])) {
                coordinates[axis] = name;
                mesh.axes[axis] = even_axis(object.reader, name).value_or(Axis{});
            }
        }
        mesh.axes[axis].label = info.dimensions[axis];
    }
    return coordinates;
}

}  // namespace

bool is_member(const Field& part, const std::string& name) {
    return part.name == name || part.name == '.' + name || part.name == '[' + name + ']';
}

bool is_list(const Reader& reader, const std::string& name, std::uint64_t length) {
    if (!reader.contains(name) || reader.links(name).front().target != LinkInfo::Target::dataset) {
        return false;
    }
    const DatasetInfo info = reader.info(name);
    // A netCDF dimension without coordinates is a dataset that stores nothing.
    return info.shape == Shape{length} && visit_number(info.type, [](auto) {}) &&
           (info.stored_bytes > 0 || !reader.blocks(name).empty());
}

std::optional<Axis> even_axis(const Reader& reader, const std::string& coordinates) {
    constexpr double tolerance = 0.01;  // Of a cell.
    const std::vector<double> places = reader.read<double>(coordinates);
    const double spacing =
        (places.back() - places.front()) / static_cast<double>(places.size() - 1);
    bool is_even = std::isnormal(spacing);
    for (std::size_t i = 0; is_even && i < places.size(); ++i) {
        is_even = std::abs((places[i] - places[0]) / spacing - static_cast<double>(i)) < tolerance;
    }
    return is_even ? std::optional(Axis{"", places.front(), spacing}) : std::nullopt;
}

std::vector<double> Source::read(const Box& box) const {
    std::vector<double> values;
    if (constant) {
        to_values(*this, constant->bytes, values);
        values.resize(box.shape.elements(), double{values.front()});
    } else {
        to_values(*this, BoxReader(dataset.reader, dataset.name, info.shape, type).read(box),
                  values);
    }
    return values;
}

Source::Rest Source::scan(
    const std::function<void(const Box&, const std::vector<double>&)>& visit) const {
    std::vector<double> values;
    const std::uint64_t total = slice.box.shape.elements();
    if (constant) {
        to_values(*this, constant->bytes, values);
        return {total, values.front()};
    }
    BoxReader boxes(dataset.reader, dataset.name, info.shape, type);
    const Coverage coverage = coverage_of(dataset.reader, dataset.name, info);
    Progress progress("Reading");
    std::uint64_t done = 0;
    for (const Box& block : coverage.stored) {
        for_each_piece(info, common_part(block, slice.box), [&](const Box& piece) {
            to_values(*this, boxes.read(piece), values);
            visit(piece, values);
            done += values.size();
            progress.show(static_cast<double>(done) /
                          static_cast<double>(std::min(total, coverage.stored_elements)));
        });
    }
    if (done == total) {
        return {};
    }
    return {total - done, read(coverage.unwritten_example).front()};
}

Source open_source(const Object& object, const Plot& command) {
    const std::optional<Constant> constant = as_constant(object);
    const DatasetInfo info = constant ? describe(*constant) : object.reader.info(object.name);
    const std::optional<Type> type = memory_type(info.type);
    if (!type || numbers_in(*type).empty() || info.shape.elements() == 0) {
        throw UsageError(in_quotes(object.name) + " holds no numbers");
    }
    Mesh mesh = mesh_of(object.reader, object.name, info.shape.size());
    const std::vector<std::string> coordinates = apply_dimensions(object, info, mesh);
    const Field number = choose_number(numbers_in(*type), info.type, command);
    return {object,
            info,
            *type,
            number,
            mesh,
            choose_slice(command, info.shape, mesh),
            {object, info, number},
            constant ? std::optional(constant->value) : std::nullopt,
            coordinates};
}

}  // namespace cistern::program

#include "plot/source.hpp"

#include "base/cast.hpp"
#include "contents.hpp"
#include "conventions/scene/placement.hpp"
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

/// \throws NotFoundError unless the object is a dataset or a constant.
description::Iteration describe_variable(const Object& object) {
    Remarks of_others;
    description::Iteration described = describe_with_remarks(object.reader, object.name, of_others);
    if (described.find(object.name) == nullptr) {
        std::vector<std::string> known;
        std::ranges::transform(described.variables, std::back_inserter(known),
                               &description::Variable::path);
        of_others.print();
        fail_unknown("dataset", object.name, object.snapshot.file, known);
    }
    return described;
}

/// That of a vector's components, or of a mesh's modes.
std::optional<std::size_t> axis_outside_space(const Reader& reader,
                                              const description::Iteration& described,
                                              const description::Variable& variable) {
    if (!variable.axes.empty() && variable.axes[0].kind == description::Axis::Kind::mode) {
        return 0;
    }
    return description::Placer(reader, described).components_of(variable);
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
    if (const description::Variable& variable = source.variable();
        variable.scale_factor != 1 || variable.add_offset != 0) {
        for (double& value : values) {
            value = value * variable.scale_factor + variable.add_offset;
        }
    }
}

}  // namespace

bool is_member(const Field& part, const std::string& name) {
    return part.name == name || part.name == '.' + name || part.name == '[' + name + ']';
}

const description::Variable* Source::list_along(std::size_t axis) const {
    const description::Variable* const list = described->find(variable().axes[axis].coordinates);
    return list != nullptr && is_number(list->type) ? list : nullptr;
}

std::vector<double> Source::coordinates(std::size_t axis, std::uint64_t first,
                                        std::uint64_t count) const {
    const description::Ruler ruler = variable().axes[axis].ruler.value_or(description::Ruler{});
    description::Column column{ruler.origin, description::Ramp{0, ruler.spacing}};
    if (const description::Variable* const list = list_along(axis)) {
        column = {};
        add_to(column, column_of(*list, {0}), list->unit_si);
    }
    std::vector<double> places(count);
    description::read_rows(dataset.reader, {"", {column}}, {info.shape[axis]}, first, places);
    return places;
}

std::vector<double> Source::read(const Box& box) const {
    std::vector<double> values;
    if (const std::optional<Value>& constant = variable().constant) {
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
    if (const std::optional<Value>& constant = variable().constant) {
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
    const auto described =
        std::make_shared<const description::Iteration>(describe_variable(object));
    const description::Variable& variable = *described->find(object.name);
    if (!variable.grid_fault.empty()) {
        throw FormatError(variable.grid_fault);
    }
    const DatasetInfo info = variable.constant ? DatasetInfo{variable.shape, variable.type, {}, {}}
                                               : object.reader.info(object.name);
    const std::optional<Type> type = memory_type(info.type);
    if (!type || numbers_in(*type).empty() || info.shape.elements() == 0) {
        throw UsageError(in_quotes(object.name) + " holds no numbers");
    }
    const Field number = choose_number(numbers_in(*type), info.type, command);
    return {
        object,
        info,
        *type,
        number,
        described,
        choose_slice(command, info.shape, axis_outside_space(object.reader, *described, variable)),
        {variable, number}};
}

}  // namespace cistern::program

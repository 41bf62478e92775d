/// \file
/// The description of a run, as the tuples that `_description.py` names.

#include "arrays.hpp"

#include <cistern/detail/description.hpp>

namespace cistern::python {
namespace {

/// A list of what `convert` makes of each element.
template <class Range, class Convert>
py::list list_of(const Range& range, const Convert& convert) {
    py::list list;
    for (const auto& element : range) {
        list.append(convert(element));
    }
    return list;
}

py::tuple from_axis(const description::Axis& axis) {
    const py::object ruler =
        axis.ruler ? py::object(py::make_tuple(axis.ruler->origin, axis.ruler->spacing))
                   : py::none();
    return py::make_tuple(axis.length, from_text(axis.name), static_cast<int>(axis.kind),
                          from_text(axis.owner), from_text(axis.coordinates), ruler,
                          from_text(axis.units));
}

py::tuple from_variable(const description::Variable& variable) {
    return py::make_tuple(from_text(variable.path), to_dtype(variable.type),
                          from_shape(variable.shape), from_shape(variable.chunks),
                          variable.constant ? from_value(*variable.constant) : py::none(),
                          from_attributes(variable.attributes), static_cast<int>(variable.role),
                          list_of(variable.axes, from_axis), from_texts(variable.coordinates),
                          from_text(variable.record), from_text(variable.geometry),
                          from_text(variable.grid_fault), from_text(variable.units),
                          variable.scale_factor, variable.add_offset, variable.unit_si,
                          list_of(variable.missing, from_value));
}

py::object from_time(const std::optional<description::Time>& time) {
    if (!time) {
        return py::none();
    }
    return py::make_tuple(time->value, from_text(time->units), from_text(time->variable));
}

py::tuple from_skipped(const LinkInfo& link) {
    return py::make_tuple(from_text(link.path), static_cast<int>(link.kind),
                          static_cast<int>(link.target), from_text(link.destination),
                          from_text(link.same_as), from_text(link.fault));
}

template <class T, class Convert>
py::list from_track(const description::Track<T>& track, const Convert& convert) {
    const T* last = nullptr;
    py::object value;
    return list_of(track, [&](const description::Span<T>& span) {
        if (std::exchange(last, span.value.get()) != span.value.get()) {
            value = convert(*span.value);
        }
        return py::make_tuple(span.begin, span.end, value);
    });
}

template <class T, class Convert>
py::dict from_tracks(const std::map<std::string, description::Track<T>>& tracks,
                     const Convert& convert) {
    py::dict table;
    for (const auto& [path, track] : tracks) {
        table[from_text(path)] = from_track(track, convert);
    }
    return table;
}

py::tuple describe_run(const Series& series, const std::vector<std::uint64_t>& iterations,
                       const Text& start) {
    const description::Run run =
        unlocked([&] { return description::describe_run(series, iterations, start.bytes); });
    const auto from_origin = [](const detail::Origin& origin) {
        return py::make_tuple(py::bytes(origin.file.native()), origin.iteration, origin.threads,
                              origin.file_bytes, origin.modified_ns);
    };
    return py::make_tuple(
        list_of(run.origins, from_origin), list_of(run.times, from_time),
        from_tracks(run.variables, from_variable),
        from_tracks(run.coordinates, [](const Value& values) { return to_array(values).array; }),
        from_tracks(run.groups, from_attributes), from_track(run.file_attributes, from_attributes),
        from_tracks(run.skipped, from_skipped));
}

}  // namespace

py::dict from_attributes(const description::Attributes& attributes) {
    py::dict values;
    for (const auto& [name, value] : attributes) {
        values[from_text(name)] = from_value(value);
    }
    return values;
}

void bind_description(py::module_& module) { module.def("describe_run", &describe_run); }

}  // namespace cistern::python

/// \file
/// A run as arrays with the iterations along their first axis, for `_stacks.py`.

#include "arrays.hpp"

#include <cistern/detail/stack.hpp>

namespace cistern::python {
namespace {

py::tuple from_array(const stack::Array& array) {
    return py::make_tuple(from_text(array.group), from_text(array.name),
                          from_texts(array.dimensions), from_attributes(array.attributes),
                          array.values, from_shape(array.chunks), array.is_coordinate);
}

py::tuple open_stack(const std::string& name, std::size_t threads,
                     const std::optional<std::vector<std::uint64_t>>& iterations, const Text& group,
                     const std::vector<Text>& dropped, bool keeps_groups) {
    stack::Request request{name, threads, iterations, group.bytes};
    std::ranges::transform(dropped, std::back_inserter(request.dropped), &Text::bytes);
    request.form = keeps_groups ? stack::Form::tree : stack::Form::flat;
    const stack::Stack found = unlocked([&] { return stack::open(request); });
    py::dict groups;
    for (const auto& [path, attributes] : found.groups) {
        groups[from_text(path)] = from_attributes(attributes);
    }
    py::list arrays;
    for (const stack::Array& array : found.arrays) {
        arrays.append(from_array(array));
    }
    return py::make_tuple(groups, arrays, from_texts(found.remarks));
}

/// `out` is a contiguous array of bytes.
void read_values(const stack::Values& self, const std::vector<std::size_t>& places,
                 const Shape& offset, const Shape& shape, const py::buffer& out) {
    const py::buffer_info memory = out.request(true);
    const std::span bytes(static_cast<std::byte*>(memory.ptr),
                          static_cast<std::size_t>(memory.size));
    unlocked([&] { self.read(places, {offset, shape}, bytes); });
}

}  // namespace

void bind_stack(py::module_& module) {
    using stack::Values;
    py::class_<Values>(module, "StackValues")
        .def("dtype", [](const Values& self) { return to_dtype(self.type()); })
        .def("shape", [](const Values& self) { return from_shape(self.shape()); })
        .def("places", &Values::places)
        .def("read", &read_values)
        .def(py::pickle(
            [](const Values& self) { return py::bytes(self.pack()); },
            [](const py::bytes& packed) { return Values::unpack(std::string(packed)); }));
    module.def("open_stack", &open_stack);
}

}  // namespace cistern::python

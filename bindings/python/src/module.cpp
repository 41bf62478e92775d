/// \file
/// The extension `cistern._core`, and its plain values: types and blocks. `_core.pyi` lists what
/// it holds. Only the files that have "writing" in their name need MPI.

#include "convert.hpp"

#include <cistern/block.hpp>
#include <cistern/version.hpp>

namespace cistern::python {
namespace {

void bind_types(py::module_& module) {
    py::class_<Type>(module, "Type")
        .def_static("boolean", [] { return Type::boolean(); })
        .def_static("integer", &Type::integer)
        .def_static("floating_point", &Type::floating_point)
        .def_static("complex", &Type::complex)
        .def_static("string", &Type::string)
        .def_static("array", &Type::array)
        .def_static("swapped", &Type::swapped)
        .def_static("compound", [](std::size_t bytes, const py::list& members) {
            std::vector<Field> fields;
            for (const py::handle member : members) {
                const auto parts = member.cast<py::tuple>();
                fields.push_back({to_text(parts[0]), to_count(parts[1]), parts[2].cast<Type>()});
            }
            return Type::compound(bytes, std::move(fields));
        });
}

void bind_blocks(py::module_& module) {
    py::class_<Block>(module, "Block")
        .def("at", &Block::at)
        .def("flattened", &Block::flattened)
        .def("shared", &Block::shared)
        .def("along", [](const Block& self, std::size_t axis) { return self.along(axis); })
        .def("rows_of", &Block::rows_of);
    module.def("joined", [](Shape shape) { return joined(std::move(shape)); });
    module.def("tiled", &tiled);
    module.def("placed", &placed);
    module.def("indexed", [](py::handle rows, py::handle ids) {
        return indexed(to_count(rows), to_vector<std::int64_t>(ids));
    });
}

}  // namespace
}  // namespace cistern::python

PYBIND11_MODULE(_core, module) {
    using namespace cistern::python;
    module.attr("version") = from_text(cistern::version);
    bind_calls(module);
    bind_types(module);
    bind_blocks(module);
    bind_reading(module);
    bind_conventions_reading(module);
    bind_description(module);
    bind_stack(module);
    bind_writing(module);
}

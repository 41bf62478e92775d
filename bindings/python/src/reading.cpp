/// \file
/// `Series` and `Reader`.

#include "convert.hpp"

#include <cistern/series.hpp>

namespace cistern::python {
namespace {

using HeldReader = Held<Reader>;
using HeldSeries = Held<Series>;

/// The path of a dataset or a group, or nothing for the file's root group.
using Owner = std::optional<Text>;

py::dict from_info(const DatasetInfo& info) {
    py::list filters;
    for (const FilterInfo& filter : info.filters) {
        filters.append(from_text(filter.name));
    }
    py::dict result;
    result["shape"] = from_shape(info.shape);
    result["dtype"] =
        info.type.kind() == Type::Kind::variable_string ? py::str("O") : from_type(info.type);
    result["type_name"] = from_text(info.type.name());
    result["chunks"] = from_shape(info.chunks);
    result["filters"] = filters;
    result["stored_bytes"] = info.stored_bytes;
    result["resizable"] = info.resizable;
    result["fill"] = info.fill ? py::object(from_value(*info.fill)) : py::none();
    result["dimensions"] = from_texts(info.dimensions);
    return result;
}

void bind_reader(py::module_& module) {
    py::class_<HeldReader>(module, "Reader")
        .def(py::init([](const std::string& path) {
            return locked([&] { return hold(Reader::open_file(path), Forks::follows); });
        }))
        .def("close", &HeldReader::release)
        .def("datasets",
             [](const HeldReader& self) {
                 return from_texts(locked([&] { return self.get().datasets(); }));
             })
        .def("groups",
             [](const HeldReader& self) {
                 return from_texts(locked([&] { return self.get().groups(); }));
             })
        .def("contains",
             [](const HeldReader& self, const Text& name) {
                 return locked([&] { return self.get().contains(name.bytes); });
             })
        .def("info",
             [](const HeldReader& self, const Text& name) {
                 return from_info(locked([&] { return self.get().info(name.bytes); }));
             })
        .def("share",
             [](const HeldReader& self, const Text& name, const Shape& grid) {
                 return from_box(locked([&] {
                     return grid.empty() ? self.get().share(name.bytes)
                                         : self.get().share(name.bytes, grid);
                 }));
             })
        .def("blocks",
             [](const HeldReader& self, const Text& name) {
                 return from_boxes(locked([&] { return self.get().blocks(name.bytes); }));
             })
        .def("read",
             [](const HeldReader& self, const Text& name, py::handle data, const Block& block) {
                 const MutableBuffer buffer = to_destination(data);
                 locked([&] { self.get().read_bytes(name.bytes, buffer, block); });
             })
        .def("read_strings",
             [](const HeldReader& self, const Text& name, const Shape& offset, const Shape& shape) {
                 return from_texts(locked([&] {
                     return self.get().read<std::string>(name.bytes, {offset, shape});
                 }));
             })
        .def("attributes",
             [](const HeldReader& self, const Owner& path) {
                 return from_texts(locked([&] {
                     return path ? self.get().attributes(path->bytes)
                                 : self.get().file_attributes();
                 }));
             })
        .def("attribute", [](const HeldReader& self, const Owner& path, const Text& name) {
            return from_value(locked([&] {
                return path ? self.get().attribute<Value>(path->bytes, name.bytes)
                            : self.get().file_attribute<Value>(name.bytes);
            }));
        });
}

void bind_series(py::module_& module) {
    py::class_<HeldSeries>(module, "Series")
        .def(py::init([](const std::string& name) {
            return locked([&] { return hold(Series::open(name), Forks::follows); });
        }))
        .def("iterations",
             [](const HeldSeries& self) { return locked([&] { return self.get().iterations(); }); })
        .def("read",
             [](const HeldSeries& self, std::uint64_t id) {
                 return locked([&] { return hold(self.get().read(id), Forks::follows); });
             })
        .def("file",
             [](const HeldSeries& self, std::uint64_t id) {
                 return py::bytes(locked([&] { return self.get().file(id); }).native());
             })
        .def("remove", [](const HeldSeries& self,
                          std::uint64_t id) { locked([&] { self.get().remove(id); }); })
        .def("recover",
             [](const HeldSeries& self) { return locked([&] { return self.get().recover(); }); });
    module.def("warn_of_two_runs", [](const std::string& name) {
        locked([&] { Series::open(name).warn_of_two_runs(); });
    });
}

}  // namespace

void bind_reading(py::module_& module) {
    bind_reader(module);
    bind_series(module);
}

}  // namespace cistern::python

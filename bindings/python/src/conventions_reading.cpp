/// \file
/// Reading openPMD and meshes.

#include "convert.hpp"

#include <cistern/mesh.hpp>
#include <cistern/openpmd.hpp>

namespace cistern::python {
namespace {

void bind_openpmd_reading(py::module_& module) {
    module.def("find_component", [](const Shared<Reader>& file, const std::optional<Text>& species,
                                    const Text& name) {
        using openpmd::Component;
        const Component found = file.use([&](const Reader& reader) {
            return species ? Component::of_species(reader, species->bytes, name.bytes)
                           : Component::of_mesh(reader, name.bytes);
        });
        return py::make_tuple(from_text(found.path()), from_shape(found.shape()),
                              found.is_constant());
    });
    module.def("rows_near", [](const Shared<Reader>& file, const Text& species, py::handle ends) {
        const openpmd::Region region = to_region(ends);
        return from_boxes(file.use(
            [&](const Reader& reader) { return rows_near(reader, species.bytes, region); }));
    });
}

py::tuple from_submesh(const mesh::Submesh& part) {
    return py::make_tuple(part.node_rows, part.cell_rows, from_vector(part.cells.types),
                          from_vector(part.cells.offsets), from_vector(part.cells.connectivity),
                          from_vector(part.node_ids), from_vector(part.local_connectivity),
                          from_vector(part.points), part.axes);
}

void bind_unstructured_reading(py::module_& module) {
    module.def("describe_unstructured", [](const Shared<Reader>& file, const Text& name) {
        const auto info = file.use(
            [&](const Reader& reader) { return mesh::describe_unstructured(reader, name.bytes); });
        return py::make_tuple(info.node_count, info.cell_count, info.axes,
                              from_texts(info.point_fields), from_texts(info.cell_fields));
    });
    module.def("read_submesh",
               [](const Shared<Reader>& file, const Text& name, py::handle numbers) {
                   const bool is_share = numbers.is_none();
                   const auto cells =
                       is_share ? std::vector<std::int64_t>() : to_vector<std::int64_t>(numbers);
                   return from_submesh(file.use([&](const Reader& reader) {
                       return is_share ? mesh::read_share(reader, name.bytes)
                                       : mesh::read_cells(reader, name.bytes, cells);
                   }));
               });
}

/// The grid, the fields and the patches.
py::tuple describe_amr(const mesh::AmrReader& self) {
    const mesh::AmrGrid& grid = self.grid();
    py::list ratios;
    for (const Shape& ratio : grid.ratios) {
        ratios.append(from_shape(ratio));
    }
    py::dict field_table;
    for (const mesh::AmrField& field : self.fields()) {
        field_table[from_text(field.name)] =
            py::make_tuple(from_type(field.type), field.components, from_text(field.unit));
    }
    py::list patch_table;
    for (const auto& [level, box] : self.patches()) {
        patch_table.append(py::make_tuple(level, from_shape(box.offset), from_shape(box.shape)));
    }
    return py::make_tuple(py::make_tuple(grid.origin, grid.spacing, ratios, from_text(grid.unit)),
                          field_table, patch_table);
}

void bind_amr_reading(py::module_& module) {
    using mesh::AmrReader;
    py::class_<AmrReader>(module, "AmrReader")
        .def(py::init([](const Shared<Reader>& file, const Text& name) {
            return file.use([&](const Reader& reader) { return AmrReader(reader, name.bytes); });
        }))
        .def("describe", &describe_amr)
        .def("share", [](const AmrReader& self) { return unlocked([&] { return self.share(); }); })
        .def("meeting_cells",
             [](const AmrReader& self, std::size_t level, const Shape& offset, const Shape& shape) {
                 return unlocked([&] { return self.meeting(level, Box{offset, shape}); });
             })
        .def("meeting",
             [](const AmrReader& self, const std::vector<double>& low,
                const std::vector<double>& high) {
                 return unlocked([&] { return self.meeting(low, high); });
             })
        .def("read",
             [](const AmrReader& self, const Text& field, std::size_t patch, py::handle data) {
                 const MutableBuffer buffer = to_destination(data);
                 unlocked([&] { self.read_bytes(field.bytes, patch, buffer); });
             });
}

}  // namespace

openpmd::Region to_region(py::handle intervals) {
    openpmd::Region region;
    for (const py::handle axis : intervals) {
        const std::vector<double> ends = to_reals(py::object(intervals[axis]));
        if (ends.size() != 2) {
            throw UsageError("expected a beginning and an end along " + to_text(axis));
        }
        region.push_back({to_text(axis), ends[0], ends[1]});
    }
    return region;
}

void bind_conventions_reading(py::module_& module) {
    bind_openpmd_reading(module);
    bind_unstructured_reading(module);
    bind_amr_reading(module);
    module.def("list_meshes", [](const Shared<Reader>& file) {
        py::dict kinds;
        for (const auto& [name, kind] : file.use(mesh::list)) {
            kinds[from_text(name)] = kind == mesh::Kind::amr ? "amr" : "unstructured";
        }
        return kinds;
    });
}

}  // namespace cistern::python

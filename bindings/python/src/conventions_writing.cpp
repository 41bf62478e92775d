/// \file
/// Writing openPMD and meshes. Their descriptions arrive as the records of `openpmd.py` and
/// `mesh.py`.

#include "convert.hpp"

#include <cistern/mesh.hpp>
#include <cistern/openpmd.hpp>

namespace cistern::python {
namespace {

using HeldWriter = Held<Writer>;

/// For a constructor whose first argument is a `Writer`, which the new object points to.
using KeepsWriter = py::keep_alive<1, 2>;

openpmd::Quantity to_quantity(py::handle record) {
    const auto real = [&](const char* name) { return to_real(record.attr(name)); };
    return {{real("length"), real("mass"), real("time"), real("current"), real("temperature"),
             real("amount"), real("luminous_intensity")},
            real("unit_si"),
            real("time_offset")};
}

openpmd::Grid to_grid(py::handle record, std::uint8_t geometry) {
    openpmd::Grid grid{{},
                       to_real(record.attr("unit_si")),
                       static_cast<openpmd::Geometry>(geometry),
                       to_text(record.attr("geometry_parameters"))};
    for (const py::handle axis : record.attr("axes")) {
        grid.axes.push_back({to_text(axis.attr("label")), to_real(axis.attr("spacing")),
                             to_real(axis.attr("origin")), to_real(axis.attr("position"))});
    }
    return grid;
}

void bind_openpmd_meshes(py::module_& module) {
    module.def("describe_iteration", [](const HeldWriter& step, py::handle times, Text author,
                                        Text software, Text version) {
        const std::vector<double> time = to_reals(times);
        locked([&] {
            openpmd::describe_iteration(
                step.get(), {time.at(0), time.at(1), time.at(2)},
                {std::move(author.bytes), std::move(software.bytes), std::move(version.bytes)});
        });
    });
    module.def("put_mesh", [](const HeldWriter& step, const Text& name, py::handle data,
                              const Block& block, py::handle record, std::uint8_t geometry,
                              py::handle meaning, const DatasetOptions& options) {
        Payload payload = to_payload(data);
        const openpmd::Grid grid = to_grid(record, geometry);
        const openpmd::Quantity quantity = to_quantity(meaning);
        locked([&] {
            put_mesh(step.get(), name.bytes, std::move(payload), block, grid, quantity, options);
        });
    });
    module.def("put_constant_mesh", [](const HeldWriter& step, const Text& name, py::handle data,
                                       const Shape& shape, py::handle record, std::uint8_t geometry,
                                       py::handle meaning) {
        const Value value = to_attribute(data);
        const openpmd::Grid grid = to_grid(record, geometry);
        const openpmd::Quantity quantity = to_quantity(meaning);
        locked([&] { put_constant_mesh(step.get(), name.bytes, value, shape, grid, quantity); });
    });
}

void bind_openpmd_species(py::module_& module) {
    using HeldSpecies = Held<openpmd::Species>;
    py::class_<HeldSpecies>(module, "Species")
        .def(py::init([](const HeldWriter& step, const Text& name, py::handle count, double unit) {
                 const std::uint64_t rows = to_count(count);
                 return locked(
                     [&] { return hold(openpmd::Species(step.get(), name.bytes, rows, unit)); });
             }),
             KeepsWriter())
        .def("put",
             [](const HeldSpecies& self, const Text& name, py::handle data, py::handle meaning,
                const DatasetOptions& options) {
                 Payload payload = to_payload(data);
                 const openpmd::Quantity quantity = to_quantity(meaning);
                 locked([&] { self.get().put(name.bytes, std::move(payload), quantity, options); });
             })
        .def("put_position",
             [](const HeldSpecies& self, const Text& axis, py::handle data,
                const DatasetOptions& options) {
                 Payload payload = to_payload(data);
                 locked([&] { self.get().put_position(axis.bytes, std::move(payload), options); });
             })
        .def("put_constant",
             [](const HeldSpecies& self, const Text& name, py::handle data, py::handle meaning) {
                 const Value value = to_attribute(data);
                 const openpmd::Quantity quantity = to_quantity(meaning);
                 locked([&] { self.get().put_constant(name.bytes, value, quantity); });
             })
        .def("write_patches", [](const HeldSpecies& self, py::handle records) {
            std::vector<openpmd::Patch> patches;
            for (const py::handle patch : records) {
                patches.push_back({to_count(patch.attr("count")), to_region(patch.attr("region"))});
            }
            locked([&] { self.get().write_patches(patches); });
        });
}

/// `cells_from` is an iteration, or None.
template <class... Arguments>
void write_mesh(const mesh::Unstructured& part, const HeldWriter& step, py::handle cells_from,
                const Arguments&... arguments) {
    if (cells_from.is_none()) {
        locked([&] { part.write(step.get(), arguments...); });
    } else {
        const std::uint64_t iteration = to_count(cells_from);
        locked([&] { part.write_moved(step.get(), iteration, arguments...); });
    }
}

void bind_unstructured(py::module_& module) {
    using mesh::Unstructured;
    py::class_<Unstructured>(module, "Unstructured")
        .def(py::init([](const Text& name, const Block& nodes, py::handle types, py::handle offsets,
                         py::handle connectivity) {
            return Unstructured(name.bytes, nodes,
                                {to_vector<mesh::CellType>(types), to_vector<std::int64_t>(offsets),
                                 to_vector<std::int64_t>(connectivity)});
        }))
        .def("write",
             [](const Unstructured& self, const HeldWriter& step, py::handle cells_from,
                py::handle data, std::size_t axes, const DatasetOptions& options) {
                 const Buffer points = to_buffer(data);
                 write_mesh(self, step, cells_from, points, axes, options);
             })
        .def("write_xyz",
             [](const Unstructured& self, const HeldWriter& step, py::handle cells_from,
                const py::list& arrays, const DatasetOptions& options) {
                 std::vector<Payload> coordinates;
                 for (const py::handle data : arrays) {
                     coordinates.push_back(borrow(to_buffer(data)));
                 }
                 write_mesh(self, step, cells_from, coordinates, options);
             })
        .def("put_field",
             [](const Unstructured& self, const HeldWriter& step, bool on_points, const Text& name,
                py::handle data, std::uint64_t components, const DatasetOptions& options) {
                 Payload payload = to_payload(data);
                 const auto put =
                     on_points ? &Unstructured::put_point_field : &Unstructured::put_cell_field;
                 locked([&] {
                     (self.*put)(step.get(), name.bytes, std::move(payload), components, options);
                 });
             });
}

std::unique_ptr<Held<mesh::AmrWriter>> begin_amr(const HeldWriter& step, const Text& name,
                                                 py::handle record, py::handle records) {
    mesh::AmrGrid grid{to_reals(record.attr("origin")),
                       to_reals(record.attr("spacing")),
                       {},
                       to_text(record.attr("unit"))};
    for (const py::handle ratio : record.attr("ratios")) {
        grid.ratios.push_back(to_shape(ratio));
    }
    std::vector<mesh::Patch> patches;
    for (const py::handle patch : records) {
        patches.push_back({to_count(patch.attr("level")),
                           {to_shape(patch.attr("offset")), to_shape(patch.attr("shape"))}});
    }
    return locked([&] {
        return hold(mesh::AmrWriter(step.get(), name.bytes, std::move(grid), std::move(patches)));
    });
}

void bind_amr(py::module_& module) {
    py::class_<Held<mesh::AmrWriter>>(module, "AmrWriter")
        .def(py::init(&begin_amr), KeepsWriter())
        .def("put", [](const Held<mesh::AmrWriter>& self, const Text& field, py::handle arrays,
                       const Shape& ghosts, std::uint64_t components, const Text& unit,
                       const DatasetOptions& options) {
            std::vector<Payload> payloads;
            for (const py::handle data : arrays) {
                payloads.push_back(to_payload(data));
            }
            const auto take = [&](std::size_t patch) { return std::move(payloads.at(patch)); };
            locked([&] {
                self.get().put(field.bytes, take, {ghosts, components, unit.bytes}, options);
            });
        });
}

}  // namespace

void bind_conventions_writing(py::module_& module) {
    bind_openpmd_meshes(module);
    bind_openpmd_species(module);
    bind_unstructured(module);
    bind_amr(module);
}

}  // namespace cistern::python

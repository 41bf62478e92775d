/// \file
/// `Series` and `Reader`. Only attributes, and questions about a dataset that has been looked up,
/// keep the GIL.

#include "arrays.hpp"

#include <cistern/detail/reading.hpp>
#include <cistern/series.hpp>

namespace cistern::python {
namespace {

using SharedReader = Shared<Reader>;

/// Binds a member whose result needs no conversion.
template <class Result, class... Arguments>
auto without_gil(Result (Series::*member)(Arguments...) const) {
    return [member](const Series& self, Arguments... arguments) {
        return unlocked([&] { return (self.*member)(arguments...); });
    };
}

py::dict from_info(const DatasetInfo& info) {
    py::list filters;
    for (const FilterInfo& filter : info.filters) {
        filters.append(from_text(filter.name));
    }
    py::dict result;
    result["type_name"] = from_text(info.type.name());
    result["chunks"] = from_shape(info.chunks);
    result["filters"] = filters;
    result["stored_bytes"] = info.stored_bytes;
    result["resizable"] = info.resizable;
    result["fill"] = info.fill ? from_value(*info.fill) : py::none();
    result["dimensions"] = from_texts(info.dimensions);
    return result;
}

py::list from_links(const std::vector<LinkInfo>& links) {
    py::list list;
    for (const LinkInfo& link : links) {
        list.append(py::make_tuple(from_text(link.path), static_cast<int>(link.kind),
                                   static_cast<int>(link.target), from_text(link.destination),
                                   from_text(link.same_as), from_text(link.fault)));
    }
    return list;
}

/// A dataset's shape and its dtype.
py::tuple outline_of(const SharedReader& self, const Text& name) {
    const auto [shape, type] = self.use([&](const Reader& reader) {
        return std::pair(reader.shape(name.bytes), reader.type(name.bytes));
    });
    return py::make_tuple(from_shape(shape), to_dtype(type));
}

/// `dataset[key]` for a box of numbers of at most `most_bytes`, in their own type. Otherwise None.
py::object read_numbers(const SharedReader& self, const Text& name, py::handle key,
                        std::uint64_t most_bytes) {
    const Reader reader = self.get();
    const Shape shape = reader.shape(name.bytes);
    const Type type = reader.type(name.bytes);
    const std::optional<Selection> selection = select_box(key, shape);
    if (!is_number(type) || !selection || selection->shape.elements() > most_bytes / type.size()) {
        return py::none();
    }
    const auto read_to = [&](std::byte* first) {
        const auto& [offset, extents] = selection->box;
        unlocked([&] {
            reader.read_bytes(name.bytes, {type, first, extents.elements()},
                              placed(shape, offset, extents));
        });
    };
    if (selection->shape.empty() && !selection->has_ellipsis) {
        alignas(long double) std::array<std::byte, sizeof(long double)> number{};
        read_to(number.data());
        return to_scalar(type, number.data());
    }
    const NewArray result(selection->shape, to_dtype(type));
    read_to(result.bytes.data());
    return result.array;
}

/// Objects tend to have the attributes of the one before, so their names share one `str`.
py::object attribute_name(std::size_t position, const std::string& name) {
    static auto* const latest = new std::array<std::pair<std::string, py::object>, 16>();
    auto& [bytes, text] = (*latest)[position % latest->size()];
    if (!text || bytes != name) {
        text = from_text(name);
        bytes = name;
    }
    return text;
}

/// All of an object's attributes. One that cannot be read is None.
py::dict attribute_values(const SharedReader& self, const Owner& path) {
    const auto owner = path ? std::optional<std::string_view>(path->bytes) : std::nullopt;
    py::dict values;
    for (const auto& [name, value] : detail::attribute_values(self.get(), owner)) {
        values[attribute_name(values.size(), name)] = value ? from_value(*value) : py::none();
    }
    return values;
}

/// The fields of a `detail::Origin`.
using Pickled =
    std::tuple<py::bytes, std::optional<std::uint64_t>, std::size_t, std::uint64_t, std::int64_t>;

Pickled origin_of_reader(const SharedReader& self) {
    const auto [file, iteration, threads, file_bytes, modified_ns] = detail::origin_of(self.get());
    return {py::bytes(file.native()), iteration, threads, file_bytes, modified_ns};
}

SharedReader reopen_reader(const Pickled& pickled) {
    const auto& [file, iteration, threads, file_bytes, modified_ns] = pickled;
    const detail::Origin origin{std::string(file), iteration, threads, file_bytes, modified_ns};
    return SharedReader(unlocked([&] { return detail::reopen(origin); }));
}

void bind_names(py::class_<SharedReader>& reader_class) {
    reader_class
        .def("datasets",
             [](const SharedReader& self) { return from_texts(self.use(&Reader::datasets)); })
        .def("groups",
             [](const SharedReader& self) { return from_texts(self.use(&Reader::groups)); })
        .def("links",
             [](const SharedReader& self, const Text& start) {
                 return from_links(
                     self.use([&](const Reader& reader) { return reader.links(start.bytes); }));
             })
        .def("contains",
             [](const SharedReader& self, const Text& name) {
                 return self.use([&](const Reader& reader) { return reader.contains(name.bytes); });
             })
        .def(
            "attributes",
            [](const SharedReader& self, const Owner& path) {
                const Reader reader = self.get();
                return from_texts(path ? reader.attributes(path->bytes) : reader.file_attributes());
            })
        .def("attribute",
             [](const SharedReader& self, const Owner& path, const Text& name) {
                 const Reader reader = self.get();
                 return from_value(path ? reader.attribute<Value>(path->bytes, name.bytes)
                                        : reader.file_attribute<Value>(name.bytes));
             })
        .def("attribute_values", &attribute_values);
}

void bind_datasets(py::class_<SharedReader>& reader_class) {
    reader_class.def("outline", &outline_of)
        .def("read_numbers", &read_numbers)
        .def("info",
             [](const SharedReader& self, const Text& name) {
                 return from_info(
                     self.use([&](const Reader& reader) { return reader.info(name.bytes); }));
             })
        .def("share",
             [](const SharedReader& self, const Text& name, const Shape& grid) {
                 const Reader reader = self.get();
                 return from_box(grid.empty() ? reader.share(name.bytes)
                                              : reader.share(name.bytes, grid));
             })
        .def("blocks",
             [](const SharedReader& self, const Text& name) {
                 return from_boxes(
                     self.use([&](const Reader& reader) { return reader.blocks(name.bytes); }));
             })
        .def("read",
             [](const SharedReader& self, const Text& name, py::handle data, const Block& block) {
                 const MutableBuffer buffer = to_destination(data);
                 self.use(
                     [&](const Reader& reader) { reader.read_bytes(name.bytes, buffer, block); });
             })
        .def("read_strings",
             [](const SharedReader& self, const Text& name, const Shape& offset,
                const Shape& shape) {
                 return from_texts(self.use([&](const Reader& reader) {
                     return reader.read<std::string>(name.bytes, {offset, shape});
                 }));
             })
        .def("read_value", [](const SharedReader& self, const Text& name, const Shape& offset,
                              const Shape& shape) {
            return to_array(self.use([&](const Reader& reader) {
                       return reader.read_value(name.bytes, {offset, shape});
                   }))
                .array;
        });
}

Checking checking_for(bool unchecked) { return unchecked ? Checking::off : Checking::on; }

void bind_series(py::module_& module) {
    py::class_<Series>(module, "Series")
        .def(py::init([](const std::string& name, std::size_t threads, bool unchecked) {
            return unlocked([&] { return Series::open(name, threads, checking_for(unchecked)); });
        }))
        .def("iterations", without_gil(&Series::iterations))
        .def("remove", without_gil(&Series::remove))
        .def("recover", without_gil(&Series::recover))
        .def("read",
             [](const Series& self, std::uint64_t id) {
                 return SharedReader(unlocked([&] { return self.read(id); }));
             })
        .def("file", [](const Series& self, std::uint64_t id) {
            return py::bytes(unlocked([&] { return self.file(id); }).native());
        });
    module.def("warn_of_two_runs", [](const std::string& name) {
        unlocked([&] { Series::open(name).warn_of_two_runs(); });
    });
}

}  // namespace

void bind_reading(py::module_& module) {
    import_numpy();
    py::class_<SharedReader> reader_class(module, "Reader");
    reader_class
        .def(py::init([](const std::string& path, std::size_t threads, bool unchecked) {
            return SharedReader(unlocked(
                [&] { return Reader::open_file(path, threads, checking_for(unchecked)); }));
        }))
        .def("close", &SharedReader::close)
        .def("is_sealed", [](const SharedReader& self) { return self.get().is_sealed(); })
        .def("origin", &origin_of_reader)
        .def_static("reopen", &reopen_reader);
    bind_names(reader_class);
    bind_datasets(reader_class);
    bind_series(module);
}

}  // namespace cistern::python

/// \file
/// From Python's values to the library's, and back. All of it needs the GIL.
#pragma once

#include "call.hpp"

#include <pybind11/stl.h>

#include <cistern/data.hpp>
#include <cistern/detail/description.hpp>
#include <cistern/openpmd.hpp>

namespace cistern::python {

/// Takes over a new reference from Python's C interface, or throws its error.
template <class Object = py::object>
[[nodiscard]] Object checked(PyObject* result) {
    if (result == nullptr) {
        throw py::error_already_set();
    }
    return py::reinterpret_steal<Object>(result);
}

/// A `str` as UTF-8. Bytes that are not UTF-8 survive the round trip, as they do in file names.
struct Text {
    std::string bytes;
};

/// The path of a dataset or a group, or nothing for the file's root group.
using Owner = std::optional<Text>;

[[nodiscard]] std::string to_text(py::handle text);
[[nodiscard]] py::str from_text(std::string_view text);
[[nodiscard]] py::list from_texts(const std::vector<std::string>& texts);

[[nodiscard]] double to_real(py::handle number);
[[nodiscard]] std::vector<double> to_reals(py::handle numbers);

/// \throws UsageError for a negative number.
[[nodiscard]] std::uint64_t to_count(py::handle number);

/// Of a sequence of integers, or of one.
[[nodiscard]] Shape to_shape(py::handle extents);
[[nodiscard]] py::tuple from_shape(const Shape& shape);
/// Its offset and its shape.
[[nodiscard]] py::tuple from_box(const Box& box);
[[nodiscard]] py::list from_boxes(const std::vector<Box>& boxes);

/// \name Data
/// `data` is a pair of a NumPy array and the `Type` of its elements. A buffer is valid for as long
/// as the caller keeps the array; a payload keeps it itself.
/// \{
[[nodiscard]] Buffer to_buffer(py::handle data);
[[nodiscard]] MutableBuffer to_destination(py::handle data);
[[nodiscard]] Payload to_payload(py::handle data);
[[nodiscard]] Value to_attribute(py::handle data);
/// \}

/// What `numpy.dtype` takes. A type that NumPy lacks becomes raw bytes.
[[nodiscard]] py::object from_type(const Type& type);

/// A copy of a contiguous array of `T`.
template <class T>
[[nodiscard]] std::vector<T> to_vector(py::handle array) {
    const py::buffer_info info = py::reinterpret_borrow<py::buffer>(array).request();
    if (info.itemsize != sizeof(T) || PyBuffer_IsContiguous(info.view(), 'C') == 0) {
        throw UsageError("expected a contiguous array of another type");
    }
    const auto* const first = static_cast<const T*>(info.ptr);
    return {first, first + info.size};
}

/// For `numpy.frombuffer`.
template <class T>
[[nodiscard]] py::bytearray from_vector(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Of a mapping from each axis to its two ends.
[[nodiscard]] openpmd::Region to_region(py::handle intervals);

[[nodiscard]] py::dict from_attributes(const description::Attributes& attributes);

void bind_reading(py::module_& module);
void bind_conventions_reading(py::module_& module);
void bind_description(py::module_& module);
void bind_stack(py::module_& module);
void bind_writing(py::module_& module);  ///< With the conventions.
void bind_conventions_writing(py::module_& module);

}  // namespace cistern::python

// No function is overloaded, so these may throw an error that names the cause.
namespace pybind11::detail {

template <>
struct type_caster<cistern::python::Text> {
    PYBIND11_TYPE_CASTER(cistern::python::Text, const_name("str"));

    bool load(handle source, bool /*convert*/) {
        value.bytes = cistern::python::to_text(source);
        return true;
    }

    static handle cast(const cistern::python::Text& text, return_value_policy /*policy*/,
                       handle /*parent*/) {
        return cistern::python::from_text(text.bytes).release();
    }
};

template <>
struct type_caster<cistern::Shape> {
    PYBIND11_TYPE_CASTER(cistern::Shape, const_name("Sequence[int]"));

    bool load(handle source, bool /*convert*/) {
        value = cistern::python::to_shape(source);
        return true;
    }
};

}  // namespace pybind11::detail

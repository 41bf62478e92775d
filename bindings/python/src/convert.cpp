#include "convert.hpp"

namespace cistern::python {
namespace {

/// `result`, unless it stands for an error.
template <class Number>
Number checked_number(Number result) {
    if (result == static_cast<Number>(-1) && PyErr_Occurred() != nullptr) {
        throw py::error_already_set();
    }
    return result;
}

std::int64_t to_integer(py::handle number) {
    return checked_number(PyLong_AsLongLong(checked(PyNumber_Index(number.ptr())).ptr()));
}

/// It asks for no format, since NumPy cannot state one for every type.
template <class Byte>
BasicBuffer<Byte> view_of(py::handle data, int flags) {
    const auto [array, type] = data.cast<std::pair<py::object, py::object>>();
    Py_buffer view;
    checked_number(PyObject_GetBuffer(array.ptr(), &view, flags));
    const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);

    BasicBuffer<Byte> buffer{type.cast<const Type&>(), static_cast<Byte*>(view.buf), 1};
    if (static_cast<std::size_t>(view.itemsize) != buffer.type.size()) {
        throw UsageError("the array's elements are not of type " + buffer.type.name());
    }
    buffer.axes.reserve(static_cast<std::size_t>(view.ndim));
    for (int axis = 0; axis < view.ndim; ++axis) {
        const auto count = static_cast<std::size_t>(view.shape[axis]);
        buffer.axes.push_back({count, view.strides[axis]});
        buffer.count *= count;
    }
    return buffer;
}

py::dict from_compound(const Type& type) {
    py::list names;
    py::list formats;
    py::list offsets;
    for (const Field& field : type.fields()) {
        names.append(from_text(field.name));
        formats.append(from_type(field.type));
        offsets.append(field.offset_bytes);
    }
    py::dict description;
    description["names"] = names;
    description["formats"] = formats;
    description["offsets"] = offsets;
    description["itemsize"] = type.size();
    return description;
}

}  // namespace

std::string to_text(py::handle text) {
    if (!py::isinstance<py::str>(text)) {
        throw UsageError(std::string("expected a str, received ") + Py_TYPE(text.ptr())->tp_name);
    }
    if (PyUnicode_IS_ASCII(text.ptr())) {
        return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
                static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
    }
    return checked<py::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
}

py::str from_text(std::string_view text) {
    return checked<py::str>(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

py::list from_texts(const std::vector<std::string>& texts) {
    py::list list;
    for (const std::string& text : texts) {
        list.append(from_text(text));
    }
    return list;
}

double to_real(py::handle number) { return checked_number(PyFloat_AsDouble(number.ptr())); }

std::vector<double> to_reals(py::handle numbers) {
    std::vector<double> reals;
    for (const py::handle number : numbers) {
        reals.push_back(to_real(number));
    }
    return reals;
}

std::uint64_t to_count(py::handle number) {
    const py::object integer = checked(PyNumber_Index(number.ptr()));
    if (integer < py::int_(0)) {
        throw UsageError("expected a number of at least 0, received " + to_text(py::str(integer)));
    }
    return checked_number(PyLong_AsUnsignedLongLong(integer.ptr()));
}

Shape to_shape(py::handle extents) {
    if (PySequence_Check(extents.ptr()) == 0) {
        return {to_integer(extents)};
    }
    std::vector<std::int64_t> numbers;
    for (const py::handle extent : extents) {
        numbers.push_back(to_integer(extent));
    }
    return numbers;
}

py::tuple from_shape(const Shape& shape) {
    py::tuple extents(shape.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        extents[axis] = shape[axis];
    }
    return extents;
}

py::tuple from_box(const Box& box) {
    return py::make_tuple(from_shape(box.offset), from_shape(box.shape));
}

py::list from_boxes(const std::vector<Box>& boxes) {
    py::list list;
    for (const Box& box : boxes) {
        list.append(from_box(box));
    }
    return list;
}

Buffer to_buffer(py::handle data) { return view_of<const std::byte>(data, PyBUF_STRIDES); }

MutableBuffer to_destination(py::handle data) {
    return view_of<std::byte>(data, PyBUF_STRIDES | PyBUF_WRITABLE);
}

Payload to_payload(py::handle data) { return {to_buffer(data), keep_alive(data)}; }

Value to_attribute(py::handle data) {
    const Buffer buffer = to_buffer(data);
    Value value = to_value(buffer);
    value.shape = Shape::filled(buffer.axes.size(), 0);
    std::ranges::transform(buffer.axes, value.shape.begin(), &BufferAxis::count);
    return value;
}

py::object from_type(const Type& type) {
    const auto sized = [&](char code) { return py::str(code + std::to_string(type.size())); };
    switch (type.kind()) {
        case Type::Kind::boolean:
            return sized('b');
        case Type::Kind::signed_integer:
            return sized('i');
        case Type::Kind::unsigned_integer:
            return sized('u');
        case Type::Kind::floating_point:
            return sized('f');
        case Type::Kind::complex:
            if (const Type& part = type.element();
                part.size() < sizeof(float)) {  // NumPy has none.
                return from_compound(
                    Type::compound(type.size(), {{"r", 0, part}, {"i", part.size(), part}}));
            }
            return sized('c');
        case Type::Kind::string:
            return sized('S');
        case Type::Kind::array:
            return py::make_tuple(from_type(type.element()), from_shape(type.shape()));
        case Type::Kind::compound:
            return from_compound(type);
        case Type::Kind::enumeration:
            return from_type(type.element());
        case Type::Kind::variable_string:
            return py::str("O");
        default:
            return sized('V');
    }
}

}  // namespace cistern::python

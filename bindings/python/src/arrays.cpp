#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace cistern::python {
namespace {

/// What is kept for one type of numbers.
struct NumberType {
    py::object dtype;
    NewArray one_element{{1}, dtype};  ///< Indexing it is the quickest way to a scalar.
};

// They are kept until the process ends, as NumPy is.
py::handle numpy_dtype;
py::handle numpy_empty;
auto* const number_types = new std::map<std::pair<Type::Kind, std::size_t>, NumberType>();

const NumberType& number_type(const Type& type) {
    const std::pair key(type.kind(), type.size());
    const auto known = number_types->find(key);
    return known != number_types->end()
               ? known->second
               : number_types->emplace(key, NumberType{numpy_dtype(from_type(type))}).first->second;
}

/// The texts from `rest`, as lists that are nested like `axes`.
py::object take_texts(std::string_view& rest, std::size_t width,
                      std::span<const std::uint64_t> axes) {
    if (axes.empty()) {
        const std::string_view padded = rest.substr(0, width);
        rest.remove_prefix(width);
        return from_text(padded.substr(0, padded.find_last_not_of('\0') + 1));
    }
    py::list texts;
    for (std::uint64_t index = 0; index < axes.front(); ++index) {
        texts.append(take_texts(rest, width, axes.subspan(1)));
    }
    return texts;
}

/// The place that an `int` names on an axis.
std::optional<std::uint64_t> place_of(PyObject* number, std::uint64_t extent) {
    int overflow = 0;
    const long long index = PyLong_AsLongLongAndOverflow(number, &overflow);
    const std::uint64_t place = static_cast<std::uint64_t>(index) + (index < 0 ? extent : 0);
    return overflow == 0 && place < extent ? std::optional(place) : std::nullopt;
}

}  // namespace

void import_numpy() {
    const py::module_ numpy = py::module_::import("numpy");
    numpy_dtype = py::object(numpy.attr("dtype")).release();
    numpy_empty = py::object(numpy.attr("empty")).release();
}

bool is_number(const Type& type) noexcept {
    const Type::Kind kind = type.kind();
    return kind == Type::Kind::signed_integer || kind == Type::Kind::unsigned_integer ||
           kind == Type::Kind::floating_point;
}

py::object to_dtype(const Type& type) {
    return is_number(type) ? number_type(type).dtype : numpy_dtype(from_type(type));
}

py::object to_scalar(const Type& type, const std::byte* number) {
    const NewArray& one_element = number_type(type).one_element;
    std::copy_n(number, one_element.bytes.size(), one_element.bytes.begin());
    return checked(PySequence_GetItem(one_element.array.ptr(), 0));
}

NewArray::NewArray(const Shape& shape, py::handle dtype) {
    const py::tuple extents = from_shape(shape);
    const std::array arguments{extents.ptr(), dtype.ptr()};
    array = checked(PyObject_Vectorcall(numpy_empty.ptr(), arguments.data(), 2, nullptr));
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_ND | PyBUF_WRITABLE) != 0) {
        throw py::error_already_set();
    }
    bytes = {static_cast<std::byte*>(view.buf), static_cast<std::size_t>(view.len)};
    PyBuffer_Release(&view);
}

NewArray to_array(const Value& value) {
    NewArray made(value.shape, to_dtype(value.type));
    std::copy_n(value.bytes.begin(), std::min(value.bytes.size(), made.bytes.size()),
                made.bytes.begin());
    return made;
}

py::object from_value(const Value& value) {
    if (value.shape.empty() && is_number(value.type)) {
        return to_scalar(value.type, value.bytes.data());
    }
    const Type* part = &value.type;
    std::vector<std::uint64_t> axes(value.shape.begin(), value.shape.end());
    for (; part->kind() == Type::Kind::array; part = &part->element()) {
        axes.insert(axes.end(), part->shape().begin(), part->shape().end());
    }
    if (part->kind() != Type::Kind::string) {
        const py::object array = to_array(value).array;
        return axes.empty() ? py::object(array[py::tuple()]) : array;
    }
    std::string_view texts(reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size());
    return take_texts(texts, part->size(), axes);
}

std::optional<Selection> select_box(py::handle key, const Shape& shape) {
    std::span<PyObject* const> items(&key.ptr(), 1);
    if (PyTuple_CheckExact(key.ptr())) {
        items = {PySequence_Fast_ITEMS(key.ptr()),
                 static_cast<std::size_t>(PyTuple_GET_SIZE(key.ptr()))};
    }
    const bool has_ellipsis = !items.empty() && items.back() == Py_Ellipsis;
    items = items.first(items.size() - (has_ellipsis ? 1 : 0));
    if (items.size() > shape.size()) {
        return std::nullopt;
    }
    Box box{Shape::filled(shape.size(), 0), shape};
    std::array<std::uint64_t, Shape::max_axes> kept;  // NOLINT(*-member-init)
    std::size_t axes = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (axis < items.size() && PyLong_CheckExact(items[axis])) {
            const std::optional<std::uint64_t> place = place_of(items[axis], shape[axis]);
            if (!place) {
                return std::nullopt;
            }
            box.offset[axis] = *place;
            box.shape[axis] = 1;
            continue;
        }
        if (axis < items.size()) {
            Py_ssize_t first = 0;
            Py_ssize_t end = 0;
            Py_ssize_t step = 0;
            if (PySlice_Check(items[axis]) &&
                PySlice_Unpack(items[axis], &first, &end, &step) != 0) {
                throw py::error_already_set();
            }
            if (step != 1) {
                return std::nullopt;
            }
            box.shape[axis] = static_cast<std::uint64_t>(
                PySlice_AdjustIndices(static_cast<Py_ssize_t>(shape[axis]), &first, &end, step));
            box.offset[axis] = static_cast<std::uint64_t>(first);
        }
        kept.at(axes++) = box.shape[axis];
    }
    return Selection{std::move(box), std::span(kept).first(axes), has_ellipsis};
}

}  // namespace cistern::python

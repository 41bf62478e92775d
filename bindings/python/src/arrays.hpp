/// \file
/// Making NumPy's arrays. All of it needs the GIL. It goes through NumPy's Python interface, so
/// that one build works with every NumPy.
#pragma once

#include "convert.hpp"

namespace cistern::python {

/// Once, before the rest is used.
void import_numpy();

/// An integer or a real number.
[[nodiscard]] bool is_number(const Type& type) noexcept;

[[nodiscard]] py::object to_dtype(const Type& type);

/// \pre `is_number(type)`
[[nodiscard]] py::object to_scalar(const Type& type, const std::byte* number);

/// An array in C order, whose elements are not set yet.
struct NewArray {
    /// \pre `dtype` holds no Python objects.
    NewArray(const Shape& shape, py::handle dtype);

    py::object array;
    std::span<std::byte> bytes;
};

[[nodiscard]] NewArray to_array(const Value& value);

/// A scalar or an array; text as a `str` or a list of them.
[[nodiscard]] py::object from_value(const Value& value);

/// What one of NumPy's keys selects, if that is a box.
struct Selection {
    Box box;
    Shape shape;  ///< Of the result, which lacks the axes that integers index.
    bool has_ellipsis = false;
};

/// For the commonest keys: integers within bounds, slices without a step, and an ellipsis at the
/// end. Nothing for all others.
[[nodiscard]] std::optional<Selection> select_box(py::handle key, const Shape& shape);

}  // namespace cistern::python

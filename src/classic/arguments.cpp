#include "classic/arguments.hpp"

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "hdf5/header.hpp"
#include "hdf5/native.hpp"
#include "hdf5/types.hpp"

#include <algorithm>

namespace cistern::classic {

std::string show(const char* text) {
    if (text == nullptr) {
        return "NULL";
    }
    std::string shown = quote(text);
    // A long name is shortened, yet two that differ must not look alike.
    if (const std::string_view whole = text; shown.size() < whole.size()) {
        shown += '#' + std::to_string(std::hash<std::string_view>{}(whole));
    }
    return shown;
}

std::string show(const Name& name) {
    return show(name.text) + " in iteration " + std::to_string(name.id);
}

std::string show(const CollectionType& type) {
    const h5::Quiet quiet;
    std::string shown = "an invalid type";
    Outcome ignored;  // The call's own checks report it.
    attempt(ignored, [&] {
        const hid_t id = type.getDataType();
        shown = h5::describe(id).name() + " (" + std::to_string(h5::size_of(id)) + " bytes" +
                (H5Tget_order(id) == H5T_ORDER_BE ? ", big-endian)" : ")");
    });
    return shown;
}

std::string show(std::uint32_t ndims, const Dimensions& size) {
    return "in " + std::to_string(ndims) + "-D of size " + size.toString();
}

bool is_empty(const Dimensions& size) { return size[0] == 0 || size[1] == 0 || size[2] == 0; }

Shape to_shape(const Dimensions& numbers, std::uint32_t ndims) {
    if (ndims < 1 || ndims > DSP_DIM_MAX) {
        throw UsageError(concat("expected 1 to 3 dimensions, received ", ndims));
    }
    Shape shape = Shape::filled(ndims, 0);
    std::reverse_copy(numbers.getPointer(), numbers.getPointer() + ndims, shape.begin());
    return shape;
}

Shape to_extents(const Dimensions& size, std::uint32_t ndims) {
    Shape shape = to_shape(size, ndims);
    if (is_empty(size) && std::ranges::find(shape, 0U) == shape.end()) {
        shape[ndims - 1] = 0;
    }
    return shape;
}

Dimensions to_dimensions(const Shape& shape, hsize_t padding) {
    if (shape.size() > DSP_DIM_MAX) {
        throw FormatError(concat("expected at most 3 dimensions, found the shape ", shape));
    }
    Dimensions numbers(padding, padding, padding);
    std::reverse_copy(shape.begin(), shape.end(), numbers.getPointer());
    return numbers;
}

std::string iteration_path(std::int32_t id) {
    if (id < 0) {
        throw UsageError(concat("expected an iteration of at least 0, received ", id));
    }
    return h5::iteration_path(static_cast<std::uint64_t>(id));
}

std::string object_path(const Name& name) {
    const std::string path = normal_path(name.text != nullptr ? name.text : "");
    if (path.empty()) {
        throw UsageError(concat("expected a name, received ", show(name.text)));
    }
    return iteration_path(name.id) + '/' + path;
}

std::size_t element_bytes(const CollectionType& type) {
    const std::size_t bytes = H5Tget_size(type.getDataType());
    if (bytes == 0) {
        throw UsageError(concat("the type ", quote(type.toString()), " has no HDF5 type"));
    }
    if (bytes > limits::element_bytes) {
        throw UsageError(concat("expected elements of at most ", limits::element_bytes,
                                " bytes, received ", bytes));
    }
    return bytes;
}

layout::LocalBlock resolve(const Block& block, const SelectedElements& elements) {
    const std::size_t bytes = element_bytes(elements.type);
    const Selection& select = elements.select;
    if (is_empty(select.count)) {
        return layout::resolve(block, {0, bytes, 0});
    }
    const Shape buffer = to_shape(select.size, elements.ndims);
    return layout::resolve(block.within(buffer, to_shape(select.offset, elements.ndims),
                                        to_shape(select.stride, elements.ndims)),
                           {buffer.elements(), bytes, 0});
}

}  // namespace cistern::classic

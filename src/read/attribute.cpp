#include "read/attribute.hpp"

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/reuse_record.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/space.hpp"
#include "hdf5/types.hpp"
#include "hdf5/walk.hpp"
#include "read/links.hpp"
#include "read/memory.hpp"
#include "read/series/runs.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

using Kind = Type::Kind;

constexpr std::string_view inspect_attribute = "inspect the attribute";

h5::Attribute open(hid_t root, const std::string& path, const std::string& name) {
    const auto try_open = [&] {
        return H5Aopen_by_name(root, location(path), name.c_str(), H5P_DEFAULT, H5P_DEFAULT);
    };
    if (const hid_t id = try_open(); id >= 0) {
        return h5::Attribute(id);
    }
    expect_object(root, path);
    if (h5::check(H5Aexists_by_name(root, location(path), name.c_str(), H5P_DEFAULT),
                  inspect_attribute) == 0) {
        throw NotFoundError("there is no such attribute");
    }
    return h5::Attribute(h5::check(try_open(), "open it"));
}

/// `type` with integers in place of enumerations.
Type plain(const Type& type) {
    if (type.kind() == Kind::enumeration) {
        return type.element();
    }
    if (type.kind() == Kind::array) {
        return Type::array(plain(type.element()), type.shape());
    }
    if (type.kind() == Kind::compound) {
        std::vector<Field> fields = type.fields();
        for (Field& field : fields) {
            field.type = plain(field.type);
        }
        return Type::compound(type.size(), std::move(fields));
    }
    if (type.kind() == Kind::variable_string || type.kind() == Kind::sequence ||
        type.kind() == Kind::other) {
        throw UnsupportedError(concat("a Value cannot hold elements of type ", type));
    }
    return type;
}

}  // namespace

std::vector<std::string> attribute_names(hid_t root, const std::string& path) {
    expect_object(root, path);
    std::vector<std::string> names = h5::attribute_names(root, path);
    if (const bool is_iteration = H5Iget_name(root, nullptr, 0) > 1; is_iteration) {
        std::erase(names, h5::reuse_attribute);
        std::erase(names, series::run_attribute);
        h5::drop_scale_attributes(names, root, location(path));
    }
    return names;
}

Attribute::Attribute(hid_t root, const std::string& path, const std::string& name)
    : handle_(open(root, path, name)),
      stored_type_(h5::check(H5Aget_type(handle_), inspect_attribute)),
      space_(h5::check(H5Aget_space(handle_), inspect_attribute)),
      shape_(h5::shape_of(space_)) {
    // If the path crosses an external link, HDF5 1.10 looks for the variable-length data of an
    // attribute that was opened by path in the wrong file.
    if (points_elsewhere(stored_type_)) {
        handle_.close();
        const h5::Object object(
            h5::check(H5Oopen(root, location(path), H5P_DEFAULT), inspect_attribute));
        handle_ = h5::Attribute(h5::check(H5Aopen(object, name.c_str(), H5P_DEFAULT), "open it"));
    }
}

AttributeInfo Attribute::info() const { return {shape_, h5::describe(stored_type_)}; }

void Attribute::read(const detail::Sink& sink, bool single) const {
    const std::size_t stored_bytes = H5Tget_size(stored_type_);
    if (exceeds(shape_, stored_bytes, limits::attribute_bytes)) {
        throw UnsupportedError(concat("expected at most ", limits::attribute_bytes,
                                      " bytes, found ", shape_, " of ", stored_bytes, " each"));
    }
    // Array types are taken apart on both sides, unless the array is a string's place.
    const h5::Datatype part = innermost(stored_type_);
    const bool is_text = H5Tget_class(part) == H5T_STRING;
    const Wanted wanted = sink.type && !is_text ? flatten(*sink.type).element : sink.type;
    const Converter convert = make_converter(part, wanted);

    const std::size_t part_bytes = H5Tget_size(part);
    const std::size_t parts = shape_.elements() * (stored_bytes / part_bytes);
    const std::size_t parts_each = size_of(sink.type) / size_of(wanted);
    if (single ? parts != parts_each : parts % parts_each != 0) {
        throw MismatchError(concat("expected ", single ? "" : "a multiple of ", parts_each,
                                   parts_each == 1 ? " value" : " values", ", found ", parts));
    }
    auto* const to = static_cast<std::byte*>(sink.resize(parts / parts_each));
    if (parts > 0) {
        StoredElements elements(stored_type_, space_, shape_.elements());
        h5::check(H5Aread(handle_, stored_type_, elements.data()), "read it");
        convert({elements.data(), part_bytes, to, size_of(wanted), parts});
    }
}

void Attribute::read_stored() const {
    if (const std::uint64_t count = shape_.elements(); count > 0) {
        check_memory(count, H5Tget_size(stored_type_));
        StoredElements elements(stored_type_, space_, count);
        h5::check(H5Aread(handle_, stored_type_, elements.data()), "read it");
    }
}

Value Attribute::value() const {
    const Type type = h5::describe(stored_type_);
    if (type.kind() == Kind::variable_string) {
        Value text = to_value(
            detail::collect<std::string>([&](const detail::Sink& sink) { read(sink, false); }));
        text.shape = shape_;
        return text;
    }
    Value value{plain(type), shape_, {}};
    const Type part = flatten(value.type).element;
    read({part,
          [&](std::size_t count) {
              value.bytes.resize(count * part.size());
              return value.bytes.data();
          }},
         false);
    return value;
}

}  // namespace cistern::reader

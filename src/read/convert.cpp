#include "read/convert.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/type_node.hpp"
#include "hdf5/types.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

using Kind = Type::Kind;

constexpr std::string_view inspect_type = "inspect a type";

h5::Datatype base_of(hid_t type) {
    return h5::Datatype(h5::check(H5Tget_super(type), inspect_type));
}

/// The unsigned integer with the same bits. HDF5 does not convert bit fields to numbers.
h5::Datatype integer_like(hid_t bit_field) {
    h5::Datatype type = copy_of(H5T_NATIVE_UINT64);
    h5::check(H5Tset_size(type, H5Tget_size(bit_field)), inspect_type);
    h5::check(H5Tset_precision(type, H5Tget_precision(bit_field)), inspect_type);
    h5::check(H5Tset_offset(type, static_cast<std::size_t>(H5Tget_offset(bit_field))),
              inspect_type);
    h5::check(H5Tset_order(type, H5Tget_order(bit_field)), inspect_type);
    return type;
}

bool has_bool(const Type& type) {
    return type.kind() == Kind::boolean ||
           (type.kind() == Kind::array && has_bool(type.element())) ||
           std::ranges::any_of(type.fields(), has_bool, &Field::type);
}

bool is_number(const Type& type) {
    return type.kind() == Kind::boolean || type.kind() == Kind::signed_integer ||
           type.kind() == Kind::unsigned_integer || type.kind() == Kind::floating_point;
}

/// `std::string`, a fixed string, or the `char name[20]` of a struct.
bool takes_text(const Wanted& wanted) {
    return !wanted || wanted->kind() == Kind::string ||
           (wanted->kind() == Kind::array && wanted->shape().size() == 1 &&
            wanted->element() == type_of<char>());
}

/// One member of an element.
struct Part {
    std::size_t from_offset;
    std::size_t to_offset;
    Converter convert;
};

Converter combine(std::vector<Part> parts) {
    return [parts = std::move(parts)](const Row& row) {
        for (const Part& part : parts) {
            part.convert({row.from + part.from_offset, row.from_stride_bytes,
                          row.to + part.to_offset, row.to_stride_bytes, row.count});
        }
    };
}

Converter for_members(hid_t stored, const Type& type, const std::vector<Field>& fields) {
    std::vector<Part> parts;
    for (const Field& field : fields) {
        const int found = H5Tget_member_index(stored, field.name.c_str());
        if (found < 0) {
            throw MismatchError(concat(type, " has no member ", quote(field.name)));
        }
        const auto index = static_cast<unsigned>(found);
        const h5::Datatype member(h5::check(H5Tget_member_type(stored, index), inspect_type));
        try {
            parts.push_back({H5Tget_member_offset(stored, index), field.offset_bytes,
                             make_converter(member, field.type)});
        } catch (const Error&) {
            Failure::current().in("member " + quote(field.name)).raise();
        }
    }
    return combine(std::move(parts));
}

Converter for_complex(hid_t stored, const Type& type, const Type& part) {
    if (H5Tget_class(stored) == H5T_COMPOUND) {
        return for_members(stored, type, {{"r", 0, part}, {"i", part.size(), part}});
    }
    // The complex class of HDF5 2.
    const h5::Datatype stored_part = base_of(stored);
    const Converter convert = make_converter(stored_part, part);
    return combine({{0, 0, convert}, {H5Tget_size(stored_part), part.size(), convert}});
}

Converter for_array(hid_t stored, const Flattened& wanted) {
    const h5::Datatype element = innermost(stored);
    return [convert = make_converter(element, wanted.element), from_bytes = H5Tget_size(element),
            to_bytes = wanted.element.size(),
            length = Shape(wanted.extents).elements()](const Row& row) {
        for (std::size_t i = 0; i < row.count; ++i) {
            convert({row.from + i * row.from_stride_bytes, from_bytes,
                     row.to + i * row.to_stride_bytes, to_bytes, length});
        }
    };
}

/// Nothing if the kinds do not correspond.
Converter for_kinds(hid_t stored, const Type& type, const Type& wanted) {
    if (is_number(type) && is_number(wanted)) {
        return stored_number_converter(stored, type, wanted);
    }
    if (type.kind() == Kind::complex && wanted.kind() == Kind::complex) {
        return for_complex(stored, type, wanted.element());
    }
    if (H5Tget_class(stored) == H5T_COMPOUND && wanted.kind() == Kind::compound) {
        return for_members(stored, type, wanted.fields());
    }
    if (type.kind() == Kind::array && flatten(type).extents == flatten(wanted).extents) {
        return for_array(stored, flatten(wanted));
    }
    return {};
}

}  // namespace

std::size_t size_of(const Wanted& wanted) noexcept {
    return wanted ? wanted->size() : sizeof(std::string);
}

bool is_native(hid_t stored, const Type& type) {
    // A file may hold any byte where a `bool` belongs.
    return is_writable(type) && !has_bool(type) &&
           h5::check(H5Tequal(stored, h5::to_hdf5(type)), inspect_type) > 0;
}

Converter make_converter(hid_t stored, const Wanted& wanted) {
    if (wanted && wanted->kind() == Kind::enumeration) {
        return make_converter(stored, wanted->element());
    }
    if (H5Tget_class(stored) == H5T_ENUM) {
        return make_converter(base_of(stored), wanted);
    }
    if (H5Tget_class(stored) == H5T_STRING && takes_text(wanted)) {
        return string_converter(stored, wanted);
    }
    if (wanted && wanted->kind() == Kind::variable_string) {
        throw UsageError(
            "a variable-length string reads as std::string, or into a string of fixed length");
    }
    const Type type = h5::describe(stored);
    if (type.kind() == Kind::sequence || type.kind() == Kind::other) {
        throw UnsupportedError(concat("Cistern does not read elements of type ", type));
    }
    if (H5Tget_class(stored) == H5T_BITFIELD) {
        return make_converter(integer_like(stored), wanted);
    }
    if (Converter convert = wanted ? for_kinds(stored, type, *wanted) : Converter()) {
        return convert;
    }
    throw MismatchError(
        concat(type, " does not convert to ", wanted ? wanted->name() : "std::string"));
}

h5::Datatype copy_of(hid_t stored) {
    return h5::Datatype(h5::check(H5Tcopy(stored), inspect_type));
}

h5::Datatype innermost(hid_t stored) {
    return H5Tget_class(stored) == H5T_ARRAY ? innermost(base_of(stored)) : copy_of(stored);
}

Flattened flatten(const Type& type) {
    Flattened flat{type, {}};
    while (flat.element.kind() == Kind::array) {
        const Type array = flat.element;
        flat.extents.insert(flat.extents.end(), array.shape().begin(), array.shape().end());
        flat.element = array.element();
    }
    return flat;
}

}  // namespace cistern::reader

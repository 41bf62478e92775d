/// \file
/// From a stored HDF5 type to the native type that holds it.

#include "base/limits.hpp"
#include "base/type_node.hpp"
#include "hdf5/space.hpp"
#include "hdf5/types.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <bit>
#include <span>

namespace cistern::h5 {
namespace {

using Kind = Type::Kind;

constexpr std::string_view describe_type = "inspect a type";

Type describe_at(hid_t type, std::size_t depth);

Type other(hid_t type, std::string name) {
    return foreign_type(Kind::other, H5Tget_size(type), std::move(name));
}

Type describe_base(hid_t type, std::size_t depth) {
    return describe_at(Datatype(check(H5Tget_super(type), describe_type)), depth + 1);
}

std::string member_name(hid_t type, unsigned index) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, index),
                                                        H5free_memory);
    if (!name) {
        fail(describe_type);
    }
    return name.get();
}

Type describe_floating(hid_t type) {
    std::size_t position = 0;
    std::size_t exponent = 0;
    std::size_t mantissa = 0;
    check(H5Tget_fields(type, &position, &position, &exponent, &position, &mantissa),
          describe_type);
    if (exponent == 5 && mantissa == 10) {
        return Type::floating_point(2);
    }
    if (exponent <= 8 && mantissa <= 23) {
        return type_of<float>();
    }
    return exponent <= 11 && mantissa <= 52 ? type_of<double>() : type_of<long double>();
}

bool is_boolean(hid_t type) {
    if (H5Tget_size(type) != 1 || check(H5Tget_nmembers(type), describe_type) != 2) {
        return false;
    }
    return std::ranges::all_of(std::array{0U, 1U}, [&](unsigned index) {
        std::uint8_t value = 0;
        check(H5Tget_member_value(type, index, &value), describe_type);
        return value <= 1 && member_name(type, index) == (value == 1 ? "TRUE" : "FALSE");
    });
}

Type describe_enumeration(hid_t type, std::size_t depth) {
    if (is_boolean(type)) {
        return type_of<bool>();
    }
    const Type base = describe_base(type, depth);
    return base.kind() == Kind::other
               ? base
               : foreign_type(Kind::enumeration, base.size(), "enum of " + base.name(), base);
}

Type describe_array(hid_t type, std::size_t depth) {
    const auto axes = static_cast<std::size_t>(check(H5Tget_array_ndims(type), describe_type));
    if (axes > Shape::max_axes) {
        return other(type, "unsupported");
    }
    Extents extents{};
    check(H5Tget_array_dims2(type, extents.data()), describe_type);
    return Type::array(describe_base(type, depth), std::span(extents).first(axes));
}

bool is_complex(const std::vector<Field>& fields) {
    return fields.size() == 2 && fields[0].name == "r" && fields[1].name == "i" &&
           fields[0].type.kind() == Kind::floating_point && fields[0].type == fields[1].type;
}

/// Keeps the stored offsets, unless a member's native type has another size: then it packs them.
Type describe_compound(hid_t type, std::size_t depth) {
    const auto count = static_cast<unsigned>(check(H5Tget_nmembers(type), describe_type));
    std::vector<Field> fields;
    bool sizes_match = true;
    for (unsigned index = 0; index < count; ++index) {
        const Datatype stored(check(H5Tget_member_type(type, index), describe_type));
        fields.push_back({member_name(type, index), H5Tget_member_offset(type, index),
                          describe_at(stored, depth + 1)});
        sizes_match = sizes_match && fields.back().type.size() == H5Tget_size(stored);
    }
    if (is_complex(fields)) {
        return Type::complex(fields[0].type);
    }
    if (sizes_match) {
        return Type::compound(H5Tget_size(type), std::move(fields));
    }
    std::size_t end = 0;
    for (Field& member : fields) {
        member.offset_bytes = std::exchange(end, end + member.type.size());
    }
    return Type::compound(end, std::move(fields));
}

Type describe_by_class(hid_t type, std::size_t depth) {
    switch (check(H5Tget_class(type), describe_type)) {
        case H5T_INTEGER:
            return Type::integer(std::bit_ceil(H5Tget_size(type)), H5Tget_sign(type) == H5T_SGN_2);
        case H5T_FLOAT:
            return describe_floating(type);
        case H5T_STRING:
            return check(H5Tis_variable_str(type), describe_type) > 0
                       ? foreign_type(Kind::variable_string, sizeof(char*), "string")
                       : Type::string(H5Tget_size(type));
        case H5T_ENUM:
            return describe_enumeration(type, depth);
        case H5T_ARRAY:
            return describe_array(type, depth);
        case H5T_COMPOUND:
            return describe_compound(type, depth);
        case H5T_VLEN: {
            const Type base = describe_base(type, depth);
            return foreign_type(Kind::sequence, sizeof(hvl_t), "sequence of " + base.name(), base);
        }
#if H5_VERSION_GE(2, 0, 0)
        case H5T_COMPLEX:
            return Type::complex(describe_base(type, depth));
#endif
        case H5T_REFERENCE:
            return other(type, "reference");
        case H5T_BITFIELD:
            return std::has_single_bit(H5Tget_size(type)) && H5Tget_size(type) <= 8
                       ? Type::integer(H5Tget_size(type), false)
                       : other(type, "bit field");
        case H5T_OPAQUE:
            return other(type, "opaque");
        default:
            return other(type, "unsupported");
    }
}

Type describe_at(hid_t type, std::size_t depth) {
    try {
        // One level more than the limit, for the parts of a complex number or an enumeration.
        return depth > limits::type_depth + 1 ? other(type, "unsupported")
                                              : describe_by_class(type, depth);
    } catch (const UsageError&) {
        return other(type, "unsupported");  // Beyond the limits of a `Type`.
    }
}

}  // namespace

Type describe(hid_t type) { return describe_at(type, 0); }

}  // namespace cistern::h5

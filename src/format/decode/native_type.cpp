#include "format/decode/native_type.hpp"

#include "base/type_node.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <limits>

namespace cistern::format::decode {
namespace {

using Class = Datatype::Class;
using Kind = Type::Kind;

Type other_type(const Datatype& stored, const char* name) {
    return foreign_type(Kind::other, stored.size, name);
}

Type native_float(const FloatFormat& format) {
    if (format.exponent_bits == 5 && format.mantissa_bits == 10) {
        return Type::floating_point(2);
    }
    if (format.exponent_bits <= 8 && format.mantissa_bits <= 23) {
        return type_of<float>();
    }
    const bool fits_double = format.exponent_bits <= 11 && format.mantissa_bits <= 52;
    return fits_double ? type_of<double>() : type_of<long double>();
}

Type native_enumeration(const Datatype& stored) {
    const auto has = [&](std::string_view name, std::byte value) {
        return std::ranges::any_of(stored.enumerators, [&](const Datatype::Enumerator& one) {
            return one.name == name && one.value[0] == value;
        });
    };
    if (stored.size == 1 && stored.enumerators.size() == 2 && has("FALSE", std::byte{0}) &&
        has("TRUE", std::byte{1})) {
        return type_of<bool>();
    }
    const Type base = native_type(*stored.base);
    return base.kind() == Kind::other
               ? base
               : foreign_type(Kind::enumeration, base.size(), "enum of " + base.name(), base);
}

/// Keeps the stored offsets, unless a member's native type has another size: then it packs them.
Type native_compound(const Datatype& stored) {
    std::vector<Field> fields;
    std::size_t packed_size = 0;
    bool keeps_offsets = true;
    for (const Datatype::Member& member : stored.members) {
        const Type type = native_type(member.type);
        fields.push_back({member.name, packed_size, type});
        packed_size += type.size();
        keeps_offsets = keeps_offsets && type.size() == member.type.size;
    }
    if (fields.size() == 2 && fields[0].name == "r" && fields[1].name == "i" &&
        fields[0].type == fields[1].type && fields[0].type.kind() == Kind::floating_point) {
        return Type::complex(fields[0].type);
    }
    for (std::size_t i = 0; keeps_offsets && i < fields.size(); ++i) {
        fields[i].offset_bytes = stored.members[i].offset;
    }
    return Type::compound(keeps_offsets ? stored.size : packed_size, std::move(fields));
}

Type native_by_class(const Datatype& stored) {
    switch (stored.type_class) {
        case Class::integer:
            return Type::integer(std::bit_ceil(stored.size), stored.is_signed);
        case Class::floating_point:
            return native_float(stored.floating);
        case Class::complex: {  // No language has complex numbers of half precision.
            const Type part = native_type(*stored.base);
            return Type::complex(part.size() < sizeof(float) ? type_of<float>() : part);
        }
        case Class::bit_field:
            return stored.size <= 8 && std::has_single_bit(stored.size)
                       ? Type::integer(stored.size, false)
                       : other_type(stored, "bit field");
        case Class::string:
            return Type::string(stored.size);
        case Class::variable_string:
            return foreign_type(Kind::variable_string, sizeof(char*), "string");
        case Class::enumeration:
            return native_enumeration(stored);
        case Class::compound:
            return native_compound(stored);
        case Class::array:
            return Type::array(native_type(*stored.base), stored.shape);
        case Class::sequence: {
            const Type base = native_type(*stored.base);
            return foreign_type(Kind::sequence, sizeof(std::size_t) + sizeof(void*),
                                "sequence of " + base.name(), base);
        }
        case Class::reference:
            return other_type(stored, "reference");
        case Class::opaque:
            return other_type(stored, "opaque");
        case Class::time:
            break;
    }
    return other_type(stored, "unsupported");
}

/// How this machine lays out a floating-point number of so many bytes.
FloatFormat machine_float_format(std::size_t bytes) {
    constexpr int long_digits = std::numeric_limits<long double>::digits;
    switch (bytes) {
        case 2:
            return {15, 10, 5, 0, 10, true, 15};
        case 4:
            return {31, 23, 8, 0, 23, true, 127};
        case 8:
            return {63, 52, 11, 0, 52, true, 1023};
        default:
            if (long_digits == 64) {  // x87's
                return {79, 64, 15, 0, 64, false, 16383};
            }
            return long_digits == 113 ? FloatFormat{127, 112, 15, 0, 112, true, 16383}
                                      : FloatFormat{};
    }
}

bool has_machine_order(const Datatype& number) {
    constexpr auto order = std::endian::native == std::endian::little
                               ? Datatype::Order::little_endian
                               : Datatype::Order::big_endian;
    return number.size == 1 || number.order == order;
}

bool has_native_members(const Datatype& stored, const Type& type) {
    const bool is_complex = type.kind() == Kind::complex;
    for (std::size_t i = 0; i < stored.members.size(); ++i) {
        const Type& part = is_complex ? type.element() : type.fields()[i].type;
        const std::size_t offset = is_complex ? i * part.size() : type.fields()[i].offset_bytes;
        if (stored.members[i].offset != offset ||
            !is_stored_natively(stored.members[i].type, part)) {
            return false;
        }
    }
    return true;
}

}  // namespace

Type native_type(const Datatype& stored) {
    try {
        return native_by_class(stored);
    } catch (const UsageError&) {
        return other_type(stored, "unsupported");  // Beyond the limits of a `Type`.
    }
}

bool is_stored_natively(const Datatype& stored, const Type& type) {
    if (stored.size != type.size() || type.kind() == Kind::other) {
        return false;
    }
    switch (stored.type_class) {
        case Class::integer:
        case Class::bit_field:
            return has_machine_order(stored) && stored.precision == 8 * stored.size;
        case Class::floating_point:
            return has_machine_order(stored) &&
                   stored.floating == machine_float_format(stored.size);
        case Class::string:
            return stored.padding == Datatype::Padding::zeros;
        case Class::compound:
            return has_native_members(stored, type);
        case Class::enumeration:
            return type.kind() == Kind::boolean || is_stored_natively(*stored.base, type.element());
        case Class::array:
        case Class::complex:
            return is_stored_natively(*stored.base, type.element());
        default:
            return false;
    }
}

}  // namespace cistern::format::decode

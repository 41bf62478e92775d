#include "format/encode/datatype.hpp"

#include "base/message.hpp"
#include "base/type_node.hpp"
#include "format/encode/object_header.hpp"

#include <cistern/error.hpp>

#include <limits>

namespace cistern::format {
namespace {

using Kind = Type::Kind;

/// The first byte of a message: a version in the upper half, and the class in the lower. Version 3
/// is HDF5 1.8's, which does not pad names.
enum class Class : std::uint8_t {
    integer = 0x10,
    floating_point = 0x11,
    string = 0x13,
    compound = 0x36,
    reference = 0x17,
    enumeration = 0x38,
    sequence = 0x19,
    array = 0x3a,
};

constexpr std::uint64_t byte_order = std::endian::native == std::endian::big ? 0x01 : 0x00;
constexpr std::uint64_t is_signed_bit = 0x08;
constexpr std::uint64_t leading_bit_implied = 0x20;

void put_class(Bytes& out, Class type_class, std::uint64_t bits, std::size_t bytes) {
    out.u32(static_cast<std::uint64_t>(type_class) | bits << 8U);
    out.u32(bytes);
}

void put_integer(Bytes& out, std::size_t bytes, bool is_signed) {
    put_class(out, Class::integer, byte_order | (is_signed ? is_signed_bit : 0), bytes);
    out.u16(0);  // The first bit.
    out.u16(8 * bytes);
}

void put_boolean(Bytes& out) {
    put_class(out, Class::enumeration, 2, 1);
    put_integer(out, 1, true);
    out.c_string("TRUE");
    out.c_string("FALSE");
    out.u8(1);
    out.u8(0);
}

/// From the lowest bit up, a number has its mantissa, its exponent and its sign.
struct FloatBits {
    std::uint64_t mantissa;
    std::uint64_t exponent;
    bool is_leading_bit_implied = true;
};

FloatBits float_bits(std::size_t bytes) {
    switch (bytes) {
        case 2:
            return {10, 5};
        case 4:
            return {23, 8};
        case 8:
            return {52, 11};
        default:
            break;
    }
    constexpr int digits = std::numeric_limits<long double>::digits;
    if constexpr (digits == 64) {  // x87's extended precision.
        return {64, 15, false};
    } else if constexpr (digits == 113) {  // IEEE quadruple precision.
        return {112, 15};
    } else {
        throw UsageError("HDF5 cannot describe this machine's long double, a pair of doubles");
    }
}

void put_floating_point(Bytes& out, std::size_t bytes) {
    const FloatBits bits = float_bits(bytes);
    const std::uint64_t sign = bits.mantissa + bits.exponent;
    put_class(out, Class::floating_point,
              byte_order | (bits.is_leading_bit_implied ? leading_bit_implied : 0) | sign << 8U,
              bytes);
    out.u16(0);  // The first bit.
    out.u16(sign + 1);
    out.u8(bits.mantissa);  // Where the exponent starts.
    out.u8(bits.exponent);
    out.u8(0);  // Where the mantissa starts.
    out.u8(bits.mantissa);
    out.u32((std::uint64_t{1} << (bits.exponent - 1)) - 1);  // The exponent's bias.
}

void put_type(Bytes& out, const Type& type, Text text);

void put_member(Bytes& out, const Type& compound, std::string_view name, std::size_t offset,
                const Type& type, Text text) {
    out.c_string(name);
    out.number(offset, width_for(compound.size()));
    put_type(out, type, text);
}

void put_array(Bytes& out, const Type& type, Text text) {
    put_class(out, Class::array, 0, type.size());
    out.u8(type.shape().size());
    for (const std::uint64_t extent : type.shape()) {
        out.u32(extent);
    }
    put_type(out, type.element(), text);
}

void put_reference(Bytes& out, const Type& type) {
    if (type == reference_list_type()) {
        put_class(out, Class::sequence, 0, type.size());
    } else if (type != reference_type()) {
        throw UsageError(concat("values of type ", type, " cannot be stored"));
    }
    put_class(out, Class::reference, 0, reference_type().size());
}

void put_type(Bytes& out, const Type& type, Text text) {
    switch (type.kind()) {
        case Kind::boolean:
            put_boolean(out);
            break;
        case Kind::signed_integer:
        case Kind::unsigned_integer:
            put_integer(out, type.size(), type.kind() == Kind::signed_integer);
            break;
        case Kind::floating_point:
            put_floating_point(out, type.size());
            break;
        case Kind::complex:
            put_class(out, Class::compound, 2, type.size());
            put_member(out, type, "r", 0, type.element(), text);
            put_member(out, type, "i", type.size() / 2, type.element(), text);
            break;
        case Kind::string:
            put_class(out, Class::string, static_cast<std::uint64_t>(text), type.size());
            break;
        case Kind::array:
            put_array(out, type, text);
            break;
        case Kind::compound:
            put_class(out, Class::compound, type.fields().size(), type.size());
            for (const Field& member : type.fields()) {
                put_member(out, type, member.name, member.offset_bytes, member.type, text);
            }
            break;
        default:
            put_reference(out, type);
    }
}

}  // namespace

void put_datatype(Bytes& out, const Type& type, Text text) {
    const std::size_t start = out.size();
    put_type(out, type, text);
    if (const std::size_t bytes = out.size() - start; bytes > max_message_bytes) {
        throw UsageError(concat("the type ", quote(type.name()), " has too many fields, or too ",
                                "long names: HDF5 describes a type in at most ", max_message_bytes,
                                " bytes, and this one takes ", bytes));
    }
}

void check(const Type& type) {
    if (type.kind() > Kind::string) {
        Bytes unused;
        put_datatype(unused, type);
    }
}

const Type& reference_type() {
    static const Type type = foreign_type(Kind::other, 8, "address of an object");
    return type;
}

const Type& reference_list_type() {
    static const Type type = foreign_type(Kind::sequence, 16, "references", reference_type());
    return type;
}

}  // namespace cistern::format

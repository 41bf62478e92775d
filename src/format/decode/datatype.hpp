/// \file
/// The Datatype message: how an element lies in the file (specification IV.A.2.d).
#pragma once

#include "base/numbers.hpp"
#include "format/decode/cursor.hpp"

namespace cistern::format::decode {

/// A class uses only the members that name it. Every part lies within `size`, so a conversion may
/// rely on them. Numbers and strings need no allocation.
struct Datatype {
    /// As the file numbers them, but for the last, which it counts as a sequence.
    enum class Class : std::uint8_t {
        integer,
        floating_point,
        time,
        string,
        bit_field,
        opaque,
        compound,
        reference,
        enumeration,
        sequence,
        array,
        complex,
        variable_string,
    };
    using Order = ByteOrder;
    enum class Padding : std::uint8_t { null_terminated, zeros, spaces };
    /// The first two are those of HDF5 before 1.12.
    enum class Reference : std::uint8_t { object_1, region_1, object_2, region_2, attribute };

    struct Member;

    struct Enumerator {
        std::string name;
        std::vector<std::byte> value;  ///< An element of `base`.
    };

    Class type_class = Class::integer;
    std::size_t size = 0;  ///< In bytes, at least 1.

    Order order = Order::little_endian;  ///< Of an integer, a float, a time or a bit field,
    std::size_t bit_offset = 0;          ///< whose value starts at this bit,
    std::size_t precision = 0;           ///< and has so many.
    bool is_signed = false;              ///< Of an integer.
    FloatFormat floating;

    Padding padding = Padding::null_terminated;  ///< Of either kind of string.
    bool is_utf8 = false;                        ///< Otherwise it is marked as ASCII.
    Reference reference = Reference::object_1;
    std::string tag;                      ///< Of an opaque type.
    std::vector<Member> members;          ///< Of a compound, in the file's order.
    std::vector<Enumerator> enumerators;  ///< In the file's order.
    Shape shape;                          ///< Of an array.
    /// Of an enumeration, a sequence, an array or a complex number, whose real part comes first.
    std::shared_ptr<const Datatype> base;
};

struct Datatype::Member {
    std::string name;
    std::size_t offset;
    Datatype type;
};

[[nodiscard]] Datatype read_datatype(Cursor in);

}  // namespace cistern::format::decode

#include "hdf5/types.hpp"

#include "base/message.hpp"
#include "base/type_node.hpp"
#include "format/decode/native_type.hpp"
#include "hdf5/space.hpp"

#include <cistern/error.hpp>

namespace cistern::h5 {
namespace {

using Kind = Type::Kind;

template <class Result>
Result built(Result result) {
    return check(result, "build a type");
}

Datatype copy_of(hid_t type) { return Datatype(built(H5Tcopy(type))); }

/// With `TRUE` first, as libSplash has it: openPMD-api accepts no other order.
Datatype boolean_type() {
    Datatype type(built(H5Tenum_create(H5T_NATIVE_INT8)));
    for (const bool value : {true, false}) {
        built(H5Tenum_insert(type, value ? "TRUE" : "FALSE", &value));
    }
    return type;
}

Datatype integer_type(std::size_t bytes, bool is_signed) {
    Datatype type = copy_of(is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64);
    built(H5Tset_size(type, bytes));
    return type;
}

Datatype floating_type(std::size_t bytes) {
    if (bytes > sizeof(float)) {
        return copy_of(bytes == sizeof(double) ? H5T_NATIVE_DOUBLE : H5T_NATIVE_LDOUBLE);
    }
    Datatype type = copy_of(H5T_NATIVE_FLOAT);
    if (bytes == 2) {
        built(H5Tset_fields(type, 15, 10, 5, 0, 10));
        built(H5Tset_size(type, 2));
        built(H5Tset_ebias(type, 15));
    }
    return type;
}

Datatype string_type(std::size_t bytes, H5T_cset_t encoding) {
    Datatype type = copy_of(H5T_C_S1);
    built(H5Tset_size(type, bytes));
    built(H5Tset_strpad(type, H5T_STR_NULLPAD));
    built(H5Tset_cset(type, encoding));
    return type;
}

Datatype compound_type(std::size_t bytes, const std::vector<Field>& fields, H5T_cset_t encoding) {
    Datatype type(built(H5Tcreate(H5T_COMPOUND, bytes)));
    for (const Field& member : fields) {
        built(H5Tinsert(type, member.name.c_str(), member.offset_bytes,
                        to_hdf5(member.type, encoding)));
    }
    return type;
}

}  // namespace

Datatype to_hdf5(const Type& type, H5T_cset_t encoding) {
    switch (type.kind()) {
        case Kind::boolean:
            return boolean_type();
        case Kind::signed_integer:
        case Kind::unsigned_integer:
            return integer_type(type.size(), type.kind() == Kind::signed_integer);
        case Kind::floating_point:
            return floating_type(type.size());
        case Kind::complex:
            return compound_type(type.size(),
                                 {{"r", 0, type.element()}, {"i", type.size() / 2, type.element()}},
                                 encoding);
        case Kind::string:
            return string_type(type.size(), encoding);
        case Kind::array:
            return Datatype(built(H5Tarray_create2(to_hdf5(type.element(), encoding),
                                                   static_cast<unsigned>(type.shape().size()),
                                                   to_extents(type.shape()).data())));
        case Kind::compound:
            return compound_type(type.size(), type.fields(), encoding);
        default:
            throw UsageError(concat("values of type ", type, " cannot be stored"));
    }
}

Type describe(hid_t type) {
    constexpr std::string_view inspect = "inspect a type";
    std::size_t size = 0;
    check(H5Tencode(type, nullptr, &size), inspect);
    std::vector<std::byte> bytes(size);
    check(H5Tencode(type, bytes.data(), &size), inspect);
    // Two bytes of libhdf5's own, and then the type as a file would have it.
    format::decode::Cursor message({"type", format::no_address}, bytes, {});
    message.skip(2);
    try {
        return format::decode::native_type(format::decode::read_datatype(message));
    } catch (const FormatError&) {
        // In memory, a struct has less room for a string of variable length than a file needs.
        return foreign_type(Type::Kind::other, H5Tget_size(type), "unsupported");
    }
}

}  // namespace cistern::h5

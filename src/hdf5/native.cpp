#include "hdf5/native.hpp"

#include <memory>

namespace cistern::h5 {
namespace {

constexpr std::string_view inspect_type = "inspect a type";

Datatype owned(hid_t type) { return Datatype(check(type, inspect_type)); }

Datatype native_number(hid_t type) {
    Datatype native(H5Tget_native_type(type, H5T_DIR_ASCEND));
    if (native.is_open() && size_of(native) == size_of(type)) {
        return native;
    }
    return owned(H5Tcopy(type));  // This machine has no number of that size.
}

Datatype native_compound(hid_t type) {
    Datatype compound = owned(H5Tcreate(H5T_COMPOUND, size_of(type)));
    unsigned index = 0;
    for (const std::string& name : member_names(type)) {
        const Datatype member = in_native_order(member_type(type, index));
        check(H5Tinsert(compound, name.c_str(), H5Tget_member_offset(type, index), member),
              inspect_type);
        ++index;
    }
    return compound;
}

}  // namespace

std::size_t size_of(hid_t type) {
    const std::size_t bytes = H5Tget_size(type);
    if (bytes == 0) {
        fail(inspect_type);
    }
    return bytes;
}

Datatype in_native_order(hid_t type) {
    switch (check(H5Tget_class(type), inspect_type)) {
        case H5T_INTEGER:
        case H5T_FLOAT:
        case H5T_BITFIELD:
        case H5T_ENUM:
            return native_number(type);
        case H5T_COMPOUND:
            return native_compound(type);
        case H5T_ARRAY: {
            const std::vector<hsize_t> extents = array_extents(type);
            return owned(H5Tarray_create2(in_native_order(element_type(type)),
                                          static_cast<unsigned>(extents.size()), extents.data()));
        }
        case H5T_VLEN:
            return owned(H5Tvlen_create(in_native_order(element_type(type))));
        default:
            return owned(H5Tcopy(type));
    }
}

bool has_pointers(hid_t type) {
    switch (check(H5Tget_class(type), inspect_type)) {
        case H5T_STRING:
            return check(H5Tis_variable_str(type), inspect_type) > 0;
        case H5T_VLEN:
            return true;
        case H5T_ARRAY:
            return has_pointers(element_type(type));
        case H5T_COMPOUND:
            for (std::size_t index = member_names(type).size(); index-- > 0;) {
                if (has_pointers(member_type(type, index))) {
                    return true;
                }
            }
            return false;
        default:
            return false;
    }
}

std::vector<std::string> member_names(hid_t type) {
    const auto count = static_cast<unsigned>(check(H5Tget_nmembers(type), inspect_type));
    std::vector<std::string> names;
    for (unsigned index = 0; index < count; ++index) {
        const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, index),
                                                            H5free_memory);
        if (!name) {
            fail(inspect_type);
        }
        names.emplace_back(name.get());
    }
    return names;
}

Datatype member_type(hid_t compound, std::size_t index) {
    return owned(H5Tget_member_type(compound, static_cast<unsigned>(index)));
}

Datatype element_type(hid_t type) { return owned(H5Tget_super(type)); }

std::vector<hsize_t> array_extents(hid_t array) {
    std::vector<hsize_t> extents(
        static_cast<unsigned>(check(H5Tget_array_ndims(array), inspect_type)));
    check(H5Tget_array_dims2(array, extents.data()), inspect_type);
    return extents;
}

}  // namespace cistern::h5

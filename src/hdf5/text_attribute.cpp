#include "hdf5/text_attribute.hpp"

#include "hdf5/space.hpp"

namespace cistern::h5 {
namespace {

constexpr std::string_view read_text_action = "read the attribute";
constexpr std::string_view write_text_action = "write the attribute";

}  // namespace

bool has_attribute(hid_t object, const char* name) {
    return check(H5Aexists(object, name), read_text_action, name) > 0;
}

std::string read_single_text(hid_t object, const char* name) {
    if (!has_attribute(object, name)) {
        return {};
    }
    const Attribute attribute(check(H5Aopen(object, name, H5P_DEFAULT), read_text_action, name));
    const Datatype type(check(H5Aget_type(attribute), read_text_action, name));
    const Space space(check(H5Aget_space(attribute), read_text_action, name));
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 ||
        shape_of(space).elements() != 1 || H5Tget_size(type) > H5Aget_storage_size(attribute)) {
        return {};
    }
    std::string text(H5Tget_size(type), '\0');
    check(H5Aread(attribute, type, text.data()), read_text_action, name);
    return text.substr(0, text.find('\0'));
}

void add_c_string(hid_t object, const char* name, const std::string& text) {
    const Datatype type(check(H5Tcopy(H5T_C_S1), write_text_action, name));
    check(H5Tset_size(type, text.size() + 1), write_text_action, name);
    const Attribute attribute(
        check(H5Acreate2(object, name, type, make_space({}), H5P_DEFAULT, H5P_DEFAULT),
              write_text_action, name));
    check(H5Awrite(attribute, type, text.c_str()), write_text_action, name);
}

}  // namespace cistern::h5

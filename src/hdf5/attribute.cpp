#include "hdf5/attribute.hpp"

#include "base/ascii.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"

namespace cistern::h5 {

AttributeWriter::AttributeWriter()
    : utf8_name_(make_properties(H5P_ATTRIBUTE_CREATE)), scalar_(make_space({})) {
    check(H5Pset_char_encoding(utf8_name_, H5T_CSET_UTF8), "set the encoding of names");
}

void AttributeWriter::create(hid_t location, const std::string& path, const std::string& name,
                             const Value& value) {
    const hid_t type = (is_ascii(value) ? ascii_types_ : utf8_types_)[value.type];
    const Space array = value.shape.empty() ? Space() : make_space(value.shape);
    const hid_t space = value.shape.empty() ? scalar_ : array;
    Attribute attribute(check(
        path.empty() ? H5Acreate2(location, name.c_str(), type, space, utf8_name_, H5P_DEFAULT)
                     : H5Acreate_by_name(location, path.c_str(), name.c_str(), type, space,
                                         utf8_name_, H5P_DEFAULT, H5P_DEFAULT),
        "create the attribute", name));
    if (!value.bytes.empty()) {
        check(H5Awrite(attribute, type, value.bytes.data()), "write the attribute", name);
    }
    attribute.close();
}

std::optional<double> read_real(hid_t object, const char* name) {
    constexpr std::string_view action = "read the attribute";
    if (check(H5Aexists(object, name), action, name) == 0) {
        return std::nullopt;
    }
    const Attribute attribute(check(H5Aopen(object, name, H5P_DEFAULT), action, name));
    const H5T_class_t kind = H5Tget_class(Datatype(check(H5Aget_type(attribute), action, name)));
    if ((kind != H5T_INTEGER && kind != H5T_FLOAT) ||
        shape_of(Space(check(H5Aget_space(attribute), action, name))).elements() != 1) {
        return std::nullopt;
    }
    double value = 0;
    check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value), action, name);
    return value;
}

bool remove_attribute(hid_t location, const std::string& path, const std::string& name) {
    const char* const object = path.empty() ? "." : path.c_str();
    if (check(H5Aexists_by_name(location, object, name.c_str(), H5P_DEFAULT),
              "look for the attribute", name) == 0) {
        return false;
    }
    check(H5Adelete_by_name(location, object, name.c_str(), H5P_DEFAULT), "remove the attribute",
          name);
    return true;
}

}  // namespace cistern::h5

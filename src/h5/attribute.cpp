#include "h5/attribute.hpp"

#include "h5/space.hpp"

namespace cistern::h5 {

AttributeWriter::AttributeWriter()
    : utf8_name_(check(H5Pcreate(H5P_ATTRIBUTE_CREATE), "create a property list")),
      scalar_(make_space({})) {
    check(H5Pset_char_encoding(utf8_name_, H5T_CSET_UTF8), "set the encoding of names");
}

void AttributeWriter::create(hid_t object, const std::string& name, const Value& value) {
    const hid_t type = types_[value.type];
    const Space array = value.shape.empty() ? Space() : make_space(value.shape);
    Attribute attribute(
        check(H5Acreate2(object, name.c_str(), type, value.shape.empty() ? scalar_ : array,
                         utf8_name_, H5P_DEFAULT),
              "create the attribute", name));
    if (!value.bytes.empty()) {
        check(H5Awrite(attribute, type, value.bytes.data()), "write the attribute", name);
    }
    attribute.close();
}

bool remove_attribute(hid_t object, const std::string& name) {
    if (check(H5Aexists(object, name.c_str()), "look for the attribute", name) == 0) {
        return false;
    }
    check(H5Adelete(object, name.c_str()), "remove the attribute", name);
    return true;
}

}  // namespace cistern::h5

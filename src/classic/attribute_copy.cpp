#include "classic/attribute_copy.hpp"

#include "base/message.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/file.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/native.hpp"
#include "hdf5/space.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::classic {
namespace {

/// Not open if HDF5 refuses.
h5::Attribute try_create(hid_t file, const std::string& path, const std::string& name,
                         const RawValue& value) {
    h5::Attribute attribute(H5Acreate_by_name(file, path.c_str(), name.c_str(), value.type,
                                              value.space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (attribute.is_open() && H5Sget_simple_extent_npoints(value.space) > 0) {
        h5::check(H5Awrite(attribute, value.type, value.data), "write the attribute", name);
    }
    return attribute;
}

h5::Attribute create(hid_t file, const std::string& path, const std::string& name,
                     const RawValue& value) {
    h5::Attribute attribute = try_create(file, path, name, value);
    if (!attribute.is_open()) {
        h5::fail("create the attribute", name);
    }
    return attribute;
}

bool exists(hid_t file, const std::string& path, const std::string& name) {
    return h5::check(H5Aexists_by_name(file, path.c_str(), name.c_str(), H5P_DEFAULT),
                     "look for attributes of", path) > 0;
}

/// An attribute of a file that exists only in memory, and only until the attribute is closed.
/// Through it, HDF5 converts and deep-copies values of any type.
h5::Attribute in_memory(const std::string& name, const RawValue& value) {
    const h5::Properties access = h5::driver_access();
    h5::set_format_bounds(access);
    h5::check(H5Pset_fclose_degree(access, H5F_CLOSE_WEAK), "copy the attribute", name);
    const h5::File file(h5::check(H5Fcreate("attribute", H5F_ACC_TRUNC, H5P_DEFAULT, access),
                                  "copy the attribute", name));
    return create(file, "/", name, value);
}

std::string name_of(hid_t attribute) {
    constexpr std::string_view action = "read an attribute's name";
    const auto length =
        static_cast<std::size_t>(h5::check(H5Aget_name(attribute, 0, nullptr), action));
    std::string name(length, '\0');
    h5::check(H5Aget_name(attribute, length + 1, name.data()), action);
    return name;
}

}  // namespace

void store_attribute(hid_t file, const std::string& path, const std::string& name,
                     const RawValue& value) {
    // Usually the object is there and the attribute is not, and finding that out costs as much.
    if (try_create(file, path, name, value).is_open()) {
        return;
    }
    h5::ensure_object(file, path);
    if (!exists(file, path, name)) {
        create(file, path, name, value).close();
        return;
    }
    const AttributeCopy old(open_attribute(file, path, name));
    h5::check(H5Adelete_by_name(file, path.c_str(), name.c_str(), H5P_DEFAULT),
              "replace the attribute", name);
    try {
        create(file, path, name, value).close();
    } catch (const Error&) {
        if (!exists(file, path, name)) {
            create(file, path, name, old.value()).close();
        }
        throw;
    }
}

h5::Attribute open_attribute(hid_t file, const std::string& path, const std::string& name) {
    h5::expect_link(file, path, "dataset or group");
    if (!exists(file, path, name)) {
        throw NotFoundError(concat(quote(path), " has no attribute ", quote(name)));
    }
    return h5::Attribute(
        h5::check(H5Aopen_by_name(file, path.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
                  "open the attribute", name));
}

AttributeCopy::AttributeCopy(hid_t attribute)
    : name_(name_of(attribute)),
      type_(h5::in_native_order(
          h5::Datatype(h5::check(H5Aget_type(attribute), "read the type of", name_)))),
      space_(h5::check(H5Aget_space(attribute), "read the shape of", name_)),
      shape_(h5::shape_of(space_)),
      has_pointers_(h5::has_pointers(type_)),
      bytes_(shape_.elements() * h5::size_of(type_)) {
    if (!bytes_.empty()) {
        h5::check(H5Aread(attribute, type_, bytes_.data()), "read the attribute", name_);
    }
}

AttributeCopy::AttributeCopy(const std::string& name, const RawValue& value)
    : AttributeCopy(in_memory(name, value)) {}

AttributeCopy::~AttributeCopy() {
    if (has_pointers_ && !bytes_.empty()) {
        const h5::Quiet quiet;
#if H5_VERSION_GE(1, 12, 0)
        H5Treclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#else
        H5Dvlen_reclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#endif
    }
}

void AttributeCopy::read(hid_t type, void* buffer) const {
    if (buffer == nullptr) {
        throw UsageError("expected a buffer, received NULL");
    }
    if (bytes_.empty() || (!has_pointers_ && H5Tequal(type, type_) > 0)) {
        std::ranges::copy(bytes_, static_cast<std::byte*>(buffer));
        return;
    }
    const h5::Datatype wanted(h5::check(H5Tcopy(type), "convert the attribute", name_));
    if (H5Tget_class(wanted) == H5T_STRING && H5Tget_class(type_) == H5T_STRING) {
        // HDF5 refuses to read UTF-8 text as ASCII, which is all that ColTypeString can ask for.
        h5::check(H5Tset_cset(wanted, H5Tget_cset(type_)), "convert the attribute", name_);
    }
    h5::check(H5Aread(in_memory(name_, value()), wanted, buffer), "convert the attribute", name_);
}

}  // namespace cistern::classic

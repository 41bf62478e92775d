#include "hdf5/scales.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "hdf5/space.hpp"
#include "hdf5/stale_lists.hpp"
#include "hdf5/text_attribute.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::h5 {
namespace {

using format::placeholder_attribute;
using format::scale_class;
using format::scale_list_attribute;
using format::user_list_attribute;

constexpr std::string_view read_scales = "read the dimension scales";
constexpr std::string_view write_scales = "write the dimension scales";

bool is_scale(hid_t object) { return read_single_text(object, "CLASS") == scale_class; }

/// None unless each axis has exactly one.
std::vector<Address> scales_of(hid_t dataset) {
    if (!has_attribute(dataset, scale_list_attribute)) {
        return {};
    }
    const Attribute attribute = open_attribute(dataset, scale_list_attribute);
    const Datatype type = scale_list_type();
    const std::size_t axes = shape_of(stored_space(dataset)).size();
    if (shape_of(Space(check(H5Aget_space(attribute), read_scales))) != Shape{axes} ||
        H5Tequal(Datatype(check(H5Aget_type(attribute), read_scales)), type) <= 0) {
        return {};
    }
    std::vector<hvl_t> lists(axes);
    std::vector<Address> scales;
    scales.reserve(axes);
    check(H5Aread(attribute, type, lists.data()), read_scales);
    for (const hvl_t& list : lists) {
        if (list.len == 1) {
            scales.push_back(*static_cast<const Address*>(list.p));
        }
        H5free_memory(list.p);
    }
    return scales.size() == axes ? scales : std::vector<Address>();
}

/// Empty unless it is a scale.
std::string name_of_scale(hid_t scale) {
    const std::string name = read_single_text(scale, placeholder_attribute);
    return !is_scale(scale) ? "" : name.empty() ? read_single_text(scale, "NAME") : name;
}

void add_list(hid_t object, const char* name, hid_t type, std::size_t count, const void* elements) {
    const Attribute attribute(
        check(H5Acreate2(object, name, type, make_space({count}), H5P_DEFAULT, H5P_DEFAULT),
              write_scales));
    check(H5Awrite(attribute, type, elements), write_scales);
}

}  // namespace

Datatype scale_list_type() { return Datatype(check(H5Tvlen_create(H5T_STD_REF_OBJ), read_scales)); }

bool is_placeholder(hid_t location, const std::string& path) {
    return H5Aexists_by_name(location, path.c_str(), placeholder_attribute, H5P_DEFAULT) > 0;
}

std::vector<std::string> own_axis_names(hid_t dataset, hid_t group, const std::string& path) {
    std::vector<Address> scales = scales_of(dataset);
    if (scales.empty() && is_scale(dataset) && shape_of(stored_space(dataset)).size() == 1) {
        scales.push_back(address_of(dataset));
    }
    std::vector<std::string> names;
    for (const Address address : scales) {
        // Another program may have removed the scale, and left the reference.
        const Object scale(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &address));
        const std::string& name = names.emplace_back(scale.is_open() ? name_of_scale(scale) : "");
        const auto is_its_scale = [&](const std::string& place) {
            const Object found(H5Oopen(group, place.c_str(), H5P_DEFAULT));
            return found.is_open() && address_of(found) == address;
        };
        if (name.empty() || std::ranges::none_of(paths_near(path, name), is_its_scale)) {
            return {};
        }
    }
    return names;
}

void set_scale_users(hid_t scale, const std::string& name, const std::vector<ScaleUser>& users) {
    if (!is_scale(scale)) {
        if (has_attribute(scale, "CLASS") || has_attribute(scale, "NAME")) {
            throw UsageError(concat("the coordinates ", quote(name),
                                    " have an attribute \"CLASS\" "
                                    "or \"NAME\", which dimension scales need"));
        }
        add_c_string(scale, "CLASS", scale_class);
        add_c_string(scale, "NAME", name);
    }
    remove_attribute(scale, {}, user_list_attribute);
    if (!users.empty()) {
        const Datatype type(check(H5Tcreate(H5T_COMPOUND, sizeof(ScaleUser)), write_scales));
        check(H5Tinsert(type, "dataset", offsetof(ScaleUser, dataset), H5T_STD_REF_OBJ),
              write_scales);
        check(H5Tinsert(type, "dimension", offsetof(ScaleUser, axis), H5T_NATIVE_INT32),
              write_scales);
        add_list(scale, user_list_attribute, type, users.size(), users.data());
    }
}

void set_scales(hid_t dataset, std::vector<Address> scales) {
    if (scales_of(dataset) == scales) {
        return;
    }
    std::vector<hvl_t> lists;
    lists.reserve(scales.size());
    for (Address& scale : scales) {
        lists.push_back({1, &scale});
    }
    StaleLists old;
    old.add(dataset);
    remove_attribute(dataset, {}, scale_list_attribute);
    old.free(dataset);
    add_list(dataset, scale_list_attribute, scale_list_type(), lists.size(), lists.data());
}

}  // namespace cistern::h5

#include "repack/inventory.hpp"

namespace cistern::repacking {
namespace {

constexpr std::string_view action = "list the file's contents";

/// An iteration's callback, for links and for attributes.
template <class Info>
herr_t collect(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) noexcept {
    try {
        static_cast<std::vector<std::string>*>(names)->emplace_back(name);
        return 0;
    } catch (const std::bad_alloc&) {
        return -1;
    }
}

H5_index_t index_for(unsigned order_flags) {
    return (order_flags & H5P_CRT_ORDER_TRACKED) != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
}

Link describe_link(hid_t group, const std::string& name, std::string path) {
    H5L_info_t info{};
    h5::check(H5Lget_info(group, name.c_str(), &info, H5P_DEFAULT), "look up", path);
    Link link{std::move(path), info.type, info.cset};
    if (info.type != H5L_TYPE_HARD) {
        link.target.resize(info.u.val_size);
        h5::check(
            H5Lget_val(group, name.c_str(), link.target.data(), link.target.size(), H5P_DEFAULT),
            "look up", link.path);
    }
    return link;
}

void add_members(hid_t group, const std::string& path, std::vector<Link>& links) {
    unsigned order = 0;
    h5::check(H5Pget_link_creation_order(creation_of(group), &order), "list", path);
    std::vector<std::string> names;
    h5::check(
        H5Literate(group, index_for(order), H5_ITER_INC, nullptr, collect<H5L_info_t>, &names),
        "list", path);
    const std::string prefix = path == "/" ? path : path + '/';
    for (const std::string& name : names) {
        links.push_back(describe_link(group, name, prefix + name));
    }
}

}  // namespace

Address address_of(hid_t object) {
    Address address = 0;
    h5::check(H5Rcreate(&address, object, ".", H5R_OBJECT, H5I_INVALID_HID), action);
    return address;
}

Inventory::Inventory(hid_t file) : links{{"/"}} {
    for (std::size_t next = 0; next < links.size(); ++next) {  // NOLINT(modernize-loop-convert)
        if (links[next].type != H5L_TYPE_HARD) {
            continue;
        }
        const h5::Object object = open_object(file, links[next].path);
        const auto [first, is_new] = paths.try_emplace(address_of(object), links[next].path);
        links[next].target = first->second;
        if (is_new && H5Iget_type(object) == H5I_GROUP) {
            add_members(object, first->second, links);
        }
    }
}

h5::Object open_object(hid_t file, const std::string& path) {
    return h5::Object(h5::check(H5Oopen(file, path.c_str(), H5P_DEFAULT), "open", path));
}

h5::Properties creation_of(hid_t object) {
    const H5I_type_t kind = H5Iget_type(object);
    const auto get = kind == H5I_GROUP     ? H5Gget_create_plist
                     : kind == H5I_DATASET ? H5Dget_create_plist
                                           : H5Tget_create_plist;
    return h5::Properties(h5::check(get(object), action));
}

std::vector<std::string> attribute_names(hid_t object) {
    unsigned order = 0;
    h5::check(H5Pget_attr_creation_order(creation_of(object), &order), action);
    std::vector<std::string> names;
    h5::check(
        H5Aiterate2(object, index_for(order), H5_ITER_INC, nullptr, collect<H5A_info_t>, &names),
        action);
    return names;
}

h5::Attribute open_attribute(hid_t object, const std::string& name) {
    return h5::Attribute(
        h5::check(H5Aopen(object, name.c_str(), H5P_DEFAULT), "open the attribute", name));
}

std::string comment_of(hid_t object) {
    std::string comment(
        static_cast<std::size_t>(h5::check(H5Oget_comment(object, nullptr, 0), action)), '\0');
    h5::check(H5Oget_comment(object, comment.data(), comment.size() + 1), action);
    return comment;
}

}  // namespace cistern::repacking

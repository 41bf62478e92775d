#include "hdf5/listed_file.hpp"

#include "hdf5/driver.hpp"
#include "hdf5/file.hpp"
#include "hdf5/walk.hpp"

#include <map>

namespace cistern::h5 {
namespace {

constexpr std::string_view list_contents = "list the file's contents";

Order order_for(unsigned order_flags) {
    return (order_flags & H5P_CRT_ORDER_TRACKED) != 0 ? Order::by_creation : Order::by_name;
}

Link describe_link(hid_t group, const char* name, const H5L_info_t& info, std::string path) {
    Link link{std::move(path), info.type, info.cset};
    if (info.type != H5L_TYPE_HARD) {
        link.target.resize(info.u.val_size);
        check(H5Lget_val(group, name, link.target.data(), link.target.size(), H5P_DEFAULT),
              "look up", link.path);
    }
    return link;
}

void add_members(hid_t group, const std::string& path, const std::set<std::string>& left_out,
                 std::vector<Link>& links) {
    unsigned order = 0;
    check(H5Pget_link_creation_order(creation_of(group), &order), "list", path);
    const std::string prefix = path == "/" ? path : path + '/';
    for_each_link(group, ".", order_for(order), [&](const char* name, const H5L_info_t& info) {
        if (!left_out.contains(prefix + name)) {
            links.push_back(describe_link(group, name, info, prefix + name));
        }
    });
}

using FileKey = std::pair<std::uint64_t, std::uint64_t>;

FileKey file_of(hid_t object) {
    const sys::Identity identity = image_of(object)->base().identity();
    return {identity.device, identity.inode};
}

/// Whether a link leads somewhere, and would not from a copy of the file in another directory.
bool depends_on_place(hid_t file, const Link& link, bool is_in_other_file) {
    // An external link stores a byte of flags, and then the file's name.
    const bool is_relative =
        link.type == H5L_TYPE_EXTERNAL ? link.target.find('/', 1) != 1 : is_in_other_file;
    return is_relative && follow_link(file, link.path).is_open();
}

}  // namespace

Address address_of(hid_t object) {
    Address address = 0;
    check(H5Rcreate(&address, object, ".", H5R_OBJECT, H5I_INVALID_HID), list_contents);
    return address;
}

LinkTable::LinkTable(hid_t file, bool takes_in_linked, const std::set<std::string>& left_out)
    : links{{"/"}} {
    const FileKey own = takes_in_linked ? file_of(file) : FileKey();
    std::map<FileKey, decltype(paths)> others;
    for (std::size_t next = 0; next < links.size(); ++next) {  // NOLINT(modernize-loop-convert)
        Link& link = links[next];
        if (link.type != H5L_TYPE_HARD) {
            const std::string group = link.path.substr(0, link.path.rfind('/'));
            if (!takes_in_linked || !depends_on_place(file, link, taken_in.contains(group))) {
                continue;
            }
            link.type = H5L_TYPE_HARD;
        }
        const Object object = open_object(file, link.path);
        const FileKey home = takes_in_linked ? file_of(object) : own;
        const auto [first, is_new] =
            (home == own ? paths : others[home]).try_emplace(address_of(object), link.path);
        link.target = first->second;
        if (home != own) {
            taken_in.insert(link.path);
        }
        if (is_new && H5Iget_type(object) == H5I_GROUP) {
            add_members(object, first->second, left_out, links);
        }
    }
}

Object open_object(hid_t file, const std::string& path) {
    return Object(check(H5Oopen(file, path.c_str(), H5P_DEFAULT), "open", path));
}

Properties creation_of(hid_t object) {
    const H5I_type_t kind = H5Iget_type(object);
    const auto get = kind == H5I_GROUP     ? H5Gget_create_plist
                     : kind == H5I_DATASET ? H5Dget_create_plist
                                           : H5Tget_create_plist;
    return Properties(check(get(object), list_contents));
}

std::vector<std::string> attributes_in_order(hid_t object) {
    unsigned order = 0;
    check(H5Pget_attr_creation_order(creation_of(object), &order), list_contents);
    return attribute_names(object, ".", order_for(order));
}

Attribute open_attribute(hid_t object, const std::string& name) {
    return Attribute(check(H5Aopen(object, name.c_str(), H5P_DEFAULT), "open the attribute", name));
}

std::string comment_of(hid_t object) {
    std::string comment(
        static_cast<std::size_t>(check(H5Oget_comment(object, nullptr, 0), list_contents)), '\0');
    check(H5Oget_comment(object, comment.data(), comment.size() + 1), list_contents);
    return comment;
}

}  // namespace cistern::h5

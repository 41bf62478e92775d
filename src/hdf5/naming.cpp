#include "hdf5/naming.hpp"

#include "base/message.hpp"
#include "hdf5/file.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/walk.hpp"

#include <cistern/error.hpp>

namespace cistern::h5 {
namespace {

Properties creating_parents() {
    Properties links = make_properties(H5P_LINK_CREATE);
    check(H5Pset_create_intermediate_group(links, 1), "make a property list");
    return links;
}

}  // namespace

void expect_link(hid_t file, const std::string& path, std::string_view what) {
    if (!has_link(file, path)) {
        throw NotFoundError(concat("there is no ", what, ' ', quote(path)));
    }
}

void refuse_link(hid_t file, const std::string& path) {
    if (!has_link(file, path)) {
        return;
    }
    H5L_info_t link{};
    check(H5Lget_info(file, path.c_str(), &link, H5P_DEFAULT), "look up", path);
    if (link.type != H5L_TYPE_HARD) {
        throw UsageError(concat("cannot change ", quote(path),
                                ": it is a link; make the change where it leads"));
    }
}

std::string first_link_on(hid_t group, const std::string& path) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        std::string part = path.substr(0, end);
        if (!has_link(group, part)) {
            break;
        }
        H5L_info_t link{};
        check(H5Lget_info(group, part.c_str(), &link, H5P_DEFAULT), "look up", part);
        if (link.type != H5L_TYPE_HARD) {
            return part;
        }
    }
    return {};
}

void refuse_linked_series(hid_t file) {
    refuse_link(file, "/data");
    refuse_link(file, "/header");
}

Object open_within_file(hid_t location, const std::string& path) {
    const Properties access = make_properties(H5P_LINK_ACCESS);
    const H5L_elink_traverse_t refuse = [](auto... /*names_and_flags*/) -> herr_t { return -1; };
    check(H5Pset_elink_cb(access, refuse, nullptr), "make a property list");
    return Object(H5Oopen(location, path.c_str(), access));
}

void ensure_object(hid_t file, const std::string& path) {
    if (!has_link(file, path)) {
        const Group group(
            check(H5Gcreate2(file, path.c_str(), creating_parents(), H5P_DEFAULT, H5P_DEFAULT),
                  "create the group", path));
    }
}

void link_object(hid_t object, hid_t file, const std::string& path) {
    // Most names are new in a group that exists, and finding that out costs as much as adding one.
    if (H5Olink(object, file, path.c_str(), H5P_DEFAULT, H5P_DEFAULT) >= 0) {
        return;
    }
    if (has_link(file, path)) {
        check(H5Ldelete(file, path.c_str(), H5P_DEFAULT), "replace", path);
    }
    check(H5Olink(object, file, path.c_str(), creating_parents(), H5P_DEFAULT), "create", path);
}

void unlink_object(hid_t file, const std::string& path) {
    expect_link(file, path, "dataset or group");
    check(H5Ldelete(file, path.c_str(), H5P_DEFAULT), "remove", path);
}

std::vector<std::string> datasets_below(hid_t file, const std::string& group) {
    expect_link(file, group, "group");
    const Group start(check(H5Gopen2(file, group.c_str(), H5P_DEFAULT), "list", group));
    std::vector<std::string> datasets;
    for_each_link_below(start, ".", Order::by_name, [&](const char* name, const H5L_info_t& link) {
        if (link.type != H5L_TYPE_HARD && link.type != H5L_TYPE_SOFT) {
            return;
        }
        const Object object(H5Oopen(start, name, H5P_DEFAULT));
        if (!object.is_open() && link.type == H5L_TYPE_HARD) {  // A soft link may lead nowhere.
            fail("open", name);
        }
        if (object.is_open() && H5Iget_type(object) == H5I_DATASET && !is_placeholder(object)) {
            datasets.emplace_back(name);
        }
    });
    return datasets;
}

}  // namespace cistern::h5

/// \file
/// Every link and object of a file.
#pragma once

#include "hdf5/handle.hpp"

#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace cistern::h5 {

/// Tells the objects of one file apart. It is also the value of a reference to the object.
using Address = hobj_ref_t;
[[nodiscard]] Address address_of(hid_t object);

struct Link {
    std::string path;
    H5L_type_t type = H5L_TYPE_HARD;
    H5T_cset_t encoding = H5T_CSET_ASCII;
    /// What a soft or external link stores. For a hard link, the first path to its object.
    std::string target = {};

    [[nodiscard]] bool is_first_to_object() const {
        return type == H5L_TYPE_HARD && target == path;
    }
    friend bool operator==(const Link&, const Link&) = default;
};

struct LinkTable {
    /// If it `takes_in_linked` objects, an external link with a relative path counts as a hard link
    /// to what it leads to. The file must then have been opened with `driver_access`.
    /// It neither lists nor opens the paths that are `left_out`.
    explicit LinkTable(hid_t file, bool takes_in_linked = false,
                       const std::set<std::string>& left_out = {});

    /// The root first, and each group before its members, in their order of creation if the group
    /// records it.
    std::vector<Link> links;
    std::unordered_map<Address, std::string> paths;  ///< Of the file's own objects.
    std::unordered_set<std::string> taken_in;        ///< The paths of objects in other files.
};

[[nodiscard]] Object open_object(hid_t file, const std::string& path);

/// `H5I_GROUP`, `H5I_DATASET` or `H5I_DATATYPE`.
[[nodiscard]] inline H5I_type_t kind_of_object(hid_t object) { return H5Iget_type(object); }

/// The creation properties of a group, a dataset or a committed type.
[[nodiscard]] Properties creation_of(hid_t object);

/// In their order of creation if the object records it.
[[nodiscard]] std::vector<std::string> attributes_in_order(hid_t object);
[[nodiscard]] Attribute open_attribute(hid_t object, const std::string& name);

[[nodiscard]] std::string comment_of(hid_t object);

}  // namespace cistern::h5

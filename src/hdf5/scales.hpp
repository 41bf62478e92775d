/// \file
/// Changing the dimension scales that `format/scale_names.hpp` describes.
#pragma once

#include "format/scale_names.hpp"
#include "hdf5/listed_file.hpp"

namespace cistern::h5 {

/// The type of a dataset's lists of scales.
[[nodiscard]] Datatype scale_list_type();

[[nodiscard]] bool is_placeholder(hid_t location, const std::string& path = ".");

/// The names of the axes of the dataset at `path` below `group`. None unless it has one for each,
/// whose scale lies where Cistern would put it. Others belong to another program, and are left
/// alone.
[[nodiscard]] std::vector<std::string> own_axis_names(hid_t dataset, hid_t group,
                                                      const std::string& path);

/// One axis of one dataset, as an element of a scale's `REFERENCE_LIST`.
struct ScaleUser {
    Address dataset;
    std::int32_t axis;
    std::int32_t padding = 0;
};

/// Makes a dataset a scale with this `NAME`, unless it is one, and replaces its list of users.
void set_scale_users(hid_t scale, const std::string& name, const std::vector<ScaleUser>& users);

/// Gives a dataset one scale for each axis.
void set_scales(hid_t dataset, std::vector<Address> scales);

}  // namespace cistern::h5

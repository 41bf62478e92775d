/// \file
/// Named axes in a file, as HDF5's Dimension Scale Specification and netCDF-4 store them.
///
/// Each axis has a *scale*: a dataset with one axis and the axis' name. It holds the coordinates.
/// Where there are none, it is a *placeholder*, which has a length but no values.
#pragma once

#include "hdf5/link_table.hpp"

namespace cistern::h5 {

/// The attribute that marks one of Cistern's placeholders, and holds its name. Finding the name of
/// an object that a reference leads to would mean searching the file.
inline constexpr const char* placeholder_attribute = "cisternAxis";

/// The attribute that holds, for each axis of a dataset, a list of its scales, and such a list's
/// type.
inline constexpr const char* scale_list_attribute = "DIMENSION_LIST";
[[nodiscard]] Datatype scale_list_type();

[[nodiscard]] bool is_placeholder(hid_t location, const std::string& path = ".");

/// The names of a dataset's axes; none unless it has one for each. A scale's is its own.
[[nodiscard]] std::vector<std::string> axis_names(hid_t dataset);

/// The same for the dataset at `path` below `group`, but only if its scales lie where Cistern would
/// put them. Others belong to another program, and are left alone.
[[nodiscard]] std::vector<std::string> own_axis_names(hid_t dataset, hid_t group,
                                                      const std::string& path);

/// Takes those that tie datasets to scales out of the names of an object's attributes.
void drop_scale_attributes(std::vector<std::string>& names, hid_t location,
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

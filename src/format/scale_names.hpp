/// \file
/// Named axes in a file, as HDF5's Dimension Scale Specification and netCDF-4 store them.
///
/// Each axis has a *scale*: a dataset with one axis and the axis' name. It holds the coordinates.
/// Where there are none, it is a *placeholder*, which has a length but no values.
#pragma once

namespace cistern::format {

/// The attribute that marks one of Cistern's placeholders, and holds its name. Finding the name of
/// an object that a reference leads to would mean searching the file.
inline constexpr const char* placeholder_attribute = "cisternAxis";

/// The attribute that holds, for each axis of a dataset, a list of its scales.
inline constexpr const char* scale_list_attribute = "DIMENSION_LIST";
/// The attribute of a scale that lists the axes that use it.
inline constexpr const char* user_list_attribute = "REFERENCE_LIST";

/// The `CLASS` of a scale.
inline constexpr const char* scale_class = "DIMENSION_SCALE";
/// The `NAME` of netCDF's placeholders starts like this.
inline constexpr const char* netcdf_placeholder = "This is a netCDF dimension";

}  // namespace cistern::format

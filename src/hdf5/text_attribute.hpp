/// \file
/// Attributes that hold strings of a fixed size.
#pragma once

#include "hdf5/handle.hpp"

#include <vector>

namespace cistern::h5 {

[[nodiscard]] bool has_attribute(hid_t object, const char* name);

/// For a name that any program may use: empty unless the attribute holds a single string.
[[nodiscard]] std::string read_single_text(hid_t object, const char* name);

/// Adds a string that ends with a zero byte, as HDF5's and netCDF's conventions want it.
void add_c_string(hid_t object, const char* name, const std::string& text);

}  // namespace cistern::h5

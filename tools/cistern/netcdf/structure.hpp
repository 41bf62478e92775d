/// \file
/// The groups, dimensions, variables and attributes of a netCDF-4 file, as HDF5 objects.
#pragma once

#include "contents.hpp"
#include "netcdf/parts.hpp"
#include "new_file.hpp"

#include <cistern/detail/stack.hpp>

namespace cistern::program::netcdf {

/// The variables that one array becomes. Each is contiguous.
struct Destination {
    const stack::Array* array;
    std::vector<Part> parts;
    std::vector<format::Object*> variables;  ///< One for each part.
};

/// Adds all of the stack to the file's model, and takes space for the values.
[[nodiscard]] std::vector<Destination> lay_out(const stack::Stack& stack, NewFile& file,
                                               Remarks& remarks);

}  // namespace cistern::program::netcdf

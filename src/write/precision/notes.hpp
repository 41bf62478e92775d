/// \file
/// The attributes in which a dataset records what was done to its values.
#pragma once

#include "hdf5/handle.hpp"
#include "write/precision/form.hpp"

#include <map>

namespace cistern::precision {

/// Attributes by name.
using Notes = std::map<std::string, Value>;

/// For elements that were given as `given`, and are stored as `stored` with this precision.
[[nodiscard]] Notes make_notes(const Type& given, const Type& stored, const Precision& precision);

/// What an open dataset's attributes say of its precision.
[[nodiscard]] Precision recorded_precision(hid_t dataset);

/// The name of the attribute that holds the name of the given type.
inline constexpr const char* given_type_attribute = "cisternGivenType";

}  // namespace cistern::precision

/// \file
/// The names of axes, from the dimension scales that `format/scale_names.hpp` describes.
#pragma once

#include "read/file.hpp"

namespace cistern::reader {

[[nodiscard]] bool is_placeholder(const decode::Object& dataset);

/// The names of a dataset's `axes`; none unless it has one for each. A scale's is its own.
[[nodiscard]] std::vector<std::string> axis_names(const decode::Object& dataset, std::size_t axes);

/// Takes those that tie datasets to scales out of the names of an object's attributes.
void drop_scale_attributes(std::vector<std::string>& names, const decode::Object& object);

}  // namespace cistern::reader

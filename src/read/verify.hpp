/// \file
/// Reading all that is stored, of whatever type, only to learn whether it is damaged. Each function
/// throws as the `Reader` does.
#pragma once

#include <cistern/reader.hpp>

namespace cistern::reader {

void verify_values(const Reader& reader, std::string_view name, const Box& box);

void verify_attributes(const Reader& reader, std::string_view path);

}  // namespace cistern::reader

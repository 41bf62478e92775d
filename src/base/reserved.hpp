/// \file
/// The attributes that a program may not set or remove, since readers rely on what they hold.
#pragma once

#include <cistern/data.hpp>

#include <string_view>

namespace cistern {

/// Whether the attribute is one of Cistern's own, of HDF5's dimension scales or of netCDF-4. A few
/// names are reserved only with some values, and so never without a `value`.
[[nodiscard]] bool is_reserved_attribute(std::string_view name, const Value* value = nullptr);

/// \throws UsageError if `is_reserved_attribute`.
void refuse_reserved_attribute(std::string_view name, const Value* value = nullptr);

}  // namespace cistern

/// \file
/// `Dimensions`, stored as an array.
#pragma once

#include <splash/Dimensions.hpp>
#include <splash/basetypes/basetypes_array.hpp>

namespace splash {

TYPE_ARRAY(Dim, H5T_NATIVE_HSIZE, hsize_t, DSP_DIM_MAX)

}  // namespace splash

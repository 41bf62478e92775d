/// \file
/// `Dimensions`, stored as a compound of x, y and z.
#pragma once

#include <splash/Dimensions.hpp>
#include <splash/basetypes/basetypes_compound.hpp>

namespace splash {

TYPE_COMPOUND(Dim, H5T_NATIVE_HSIZE, hsize_t, DSP_DIM_MAX)

}  // namespace splash

/// \file
/// Short vectors, stored as HDF5 arrays.
#pragma once

#include <splash/core/coltype.hpp>

/// Defines `ColType<Name>Array`, an array of `n` times `h5type`.
#define TYPE_ARRAY(Name, h5type, ctype, n)                                       \
    SPLASH_DETAIL_COLTYPE(ColType##Name##Array, #Name "Array", array(h5type, n), \
                          (n) * sizeof(ctype))

namespace splash {

TYPE_ARRAY(Float2, H5T_NATIVE_FLOAT, float, 2)
TYPE_ARRAY(Float3, H5T_NATIVE_FLOAT, float, 3)
TYPE_ARRAY(Float4, H5T_NATIVE_FLOAT, float, 4)

TYPE_ARRAY(Double2, H5T_NATIVE_DOUBLE, double, 2)
TYPE_ARRAY(Double3, H5T_NATIVE_DOUBLE, double, 3)
TYPE_ARRAY(Double4, H5T_NATIVE_DOUBLE, double, 4)

TYPE_ARRAY(Int2, H5T_NATIVE_INT, int, 2)
TYPE_ARRAY(Int3, H5T_NATIVE_INT, int, 3)
TYPE_ARRAY(Int4, H5T_NATIVE_INT, int, 4)

}  // namespace splash

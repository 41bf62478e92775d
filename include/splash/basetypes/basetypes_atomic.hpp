/// \file
/// Integers and floating-point numbers.
#pragma once

#include <splash/core/coltype.hpp>

#include <stdint.h>

/// Defines `ColType<Name>` for the HDF5 type `h5type`, which it never closes.
#define TYPE_ATOMIC(Name, h5type, ctype) \
    SPLASH_DETAIL_COLTYPE(ColType##Name, #Name, borrowed(h5type), sizeof(ctype))

namespace splash {

TYPE_ATOMIC(Float, H5T_NATIVE_FLOAT, float)
TYPE_ATOMIC(Double, H5T_NATIVE_DOUBLE, double)
TYPE_ATOMIC(Int, H5T_NATIVE_INT, int)
TYPE_ATOMIC(Char, H5T_NATIVE_CHAR, char)

TYPE_ATOMIC(Int8, H5T_INTEL_I8, int8_t)
TYPE_ATOMIC(Int16, H5T_INTEL_I16, int16_t)
TYPE_ATOMIC(Int32, H5T_INTEL_I32, int32_t)
TYPE_ATOMIC(Int64, H5T_INTEL_I64, int64_t)

TYPE_ATOMIC(UInt8, H5T_INTEL_U8, uint8_t)
TYPE_ATOMIC(UInt16, H5T_INTEL_U16, uint16_t)
TYPE_ATOMIC(UInt32, H5T_INTEL_U32, uint32_t)
TYPE_ATOMIC(UInt64, H5T_INTEL_U64, uint64_t)

}  // namespace splash

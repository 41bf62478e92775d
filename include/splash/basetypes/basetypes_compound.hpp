/// \file
/// Short vectors, stored as HDF5 compounds.
#pragma once

#include <splash/core/coltype.hpp>
#include <splash/core/macros.hpp>

/// Defines `ColType<Name>`, a packed compound of `n` times `h5type`.
#define TYPE_COMPOUND(Name, h5type, ctype, n)                                       \
    static_assert((n) >= 1 && (n) <= 6, "TYPE_COMPOUND takes 1 to 6 members");      \
    SPLASH_DETAIL_COLTYPE(ColType##Name, #Name, compound(h5type, sizeof(ctype), n), \
                          (n) * sizeof(ctype))

namespace splash {

/// The names of a compound's members.
// NOLINTNEXTLINE(*-avoid-c-arrays)
SPLASH_UNUSED static const char* COMPOUND_ELEMENTS[] = {"x", "y", "z", "u", "v", "w"};

TYPE_COMPOUND(Float2, H5T_NATIVE_FLOAT, float, 2)
TYPE_COMPOUND(Float3, H5T_NATIVE_FLOAT, float, 3)
TYPE_COMPOUND(Float4, H5T_NATIVE_FLOAT, float, 4)

TYPE_COMPOUND(Double2, H5T_NATIVE_DOUBLE, double, 2)
TYPE_COMPOUND(Double3, H5T_NATIVE_DOUBLE, double, 3)
TYPE_COMPOUND(Double4, H5T_NATIVE_DOUBLE, double, 4)

TYPE_COMPOUND(Int2, H5T_NATIVE_INT, int, 2)
TYPE_COMPOUND(Int3, H5T_NATIVE_INT, int, 3)
TYPE_COMPOUND(Int4, H5T_NATIVE_INT, int, 4)

}  // namespace splash

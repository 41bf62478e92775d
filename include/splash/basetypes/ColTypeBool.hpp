/// \file
/// `bool`, stored as the enumeration that h5py reads as one.
#pragma once

#include <splash/core/coltype.hpp>

namespace splash {

SPLASH_DETAIL_COLTYPE(ColTypeBool, "Bool", boolean(), sizeof(bool))

}  // namespace splash

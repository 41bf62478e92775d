/// \file
/// All built-in element types.
///
/// Each class but `ColTypeUnknown` has `static CollectionType* genType(hid_t)`, which returns a new
/// object of that class if the HDF5 type matches, and otherwise NULL.
#pragma once

#include <splash/basetypes/ColTypeBool.hpp>
#include <splash/basetypes/ColTypeDim.hpp>
#include <splash/basetypes/ColTypeDimArray.hpp>
#include <splash/basetypes/ColTypeString.hpp>
#include <splash/basetypes/ColTypeUnknown.hpp>
#include <splash/basetypes/basetypes_array.hpp>
#include <splash/basetypes/basetypes_atomic.hpp>
#include <splash/basetypes/basetypes_compound.hpp>

/// \file
/// The names that the parallel collectors add to those of `sdc_defines.hpp`.
#pragma once

#include <splash/sdc_defines.hpp>

#define PDC_GROUP_CUSTOM "/"

// No file holds this one.
#define PDC_ATTR_APPEND "pdc_fillsize"

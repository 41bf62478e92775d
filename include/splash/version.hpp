/// \file
/// The release of libSplash, and of its file format, that this interface stands in for.
#pragma once

#include <hdf5.h>

#define SPLASH_VERSION_MAJOR 1
#define SPLASH_VERSION_MINOR 7
#define SPLASH_VERSION_PATCH 0

#define SPLASH_FILE_FORMAT_MAJOR 4
#define SPLASH_FILE_FORMAT_MINOR 0

#define SPLASH_SUPPORTED_SERIAL 1
#define SPLASH_SUPPORTED_PARALLEL 1

#define SPLASH_DETAIL_QUOTE(word) #word
#define SPLASH_DETAIL_TEXT(macro) SPLASH_DETAIL_QUOTE(macro)

/// A string literal such as `"1.10.8"`.
#define SPLASH_HDF5_VERSION           \
    SPLASH_DETAIL_TEXT(H5_VERS_MAJOR) \
    "." SPLASH_DETAIL_TEXT(H5_VERS_MINOR) "." SPLASH_DETAIL_TEXT(H5_VERS_RELEASE)

/// \file
/// The interface of libSplash 1.7.0, for C++11 and later. See docs/libsplash.md.
#pragma once

#include <splash/AttributeInfo.hpp>
#include <splash/DCException.hpp>
#include <splash/DomainCollector.hpp>
#include <splash/ParallelDataCollector.hpp>
#include <splash/ParallelDomainCollector.hpp>
#include <splash/SerialDataCollector.hpp>
#include <splash/basetypes/basetypes.hpp>
#include <splash/version.hpp>

// Programs written for libSplash count on all of these, and on the C names being global.
#include <hdf5.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

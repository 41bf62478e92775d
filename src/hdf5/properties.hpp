/// \file
/// Creating property lists.
#pragma once

#include "hdf5/handle.hpp"

namespace cistern::h5 {

/// A list with the defaults of its class, such as `H5P_FILE_ACCESS`.
[[nodiscard]] inline Properties make_properties(hid_t list_class) {
    return Properties(check(H5Pcreate(list_class), "create a property list"));
}

}  // namespace cistern::h5

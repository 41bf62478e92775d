/// \file
/// From a stored type to the `Type` that users see.
#pragma once

#include "format/decode/datatype.hpp"

#include <cistern/type.hpp>

namespace cistern::format::decode {

/// The type of this machine that holds a stored one without loss, whatever its byte order. h5py's
/// booleans and complex numbers count as such. What has no such type is `Kind::other`.
[[nodiscard]] Type native_type(const Datatype& stored);

/// Whether the stored bytes are elements of `type` as they are, so that reading is copying.
/// \pre `type` is `native_type(stored)`.
[[nodiscard]] bool is_stored_natively(const Datatype& stored, const Type& type);

}  // namespace cistern::format::decode

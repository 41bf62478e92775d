/// \file
/// Adding an iteration's `Additions` to its file: through libhdf5, or to the model of a new file.
#pragma once

#include "format/model.hpp"
#include "hdf5/handle.hpp"
#include "write/plan/additions.hpp"

namespace cistern::engine {

/// `file` is open in this process alone, since parallel HDF5 refuses data of variable length.
void apply_additions(hid_t file, std::uint64_t id, const plan::Additions& additions);

/// `group` is the iteration's path in the model.
void apply_additions(format::Model& model, const std::string& group,
                     const plan::Additions& additions);

}  // namespace cistern::engine

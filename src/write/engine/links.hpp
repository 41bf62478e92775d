/// \file
/// Adding an iteration's `Links` to its file: through libhdf5, or to the model of a new file.
#pragma once

#include "format/model.hpp"
#include "hdf5/handle.hpp"
#include "write/plan/links.hpp"

namespace cistern::engine {

/// `file` is open in this process alone, since parallel HDF5 refuses data of variable length.
void add_links(hid_t file, std::uint64_t id, const plan::Links& links);

/// `group` is the iteration's path in the model.
void add_links(format::Model& model, const std::string& group, const plan::Links& links);

}  // namespace cistern::engine

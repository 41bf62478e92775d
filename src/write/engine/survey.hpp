/// \file
/// Finding out what an iteration holds that is to be changed.
#pragma once

#include "hdf5/handle.hpp"
#include "write/engine/round.hpp"

namespace cistern::engine {

/// Everything below a group, in a form that can be sent to other ranks.
[[nodiscard]] std::string survey(hid_t group);

[[nodiscard]] std::vector<ExistingObject> decode_survey(std::string_view bytes);

}  // namespace cistern::engine

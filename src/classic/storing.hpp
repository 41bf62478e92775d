/// \file
/// What writing and appending have in common: making a dataset, and moving a block into it.
#pragma once

#include "classic/collector_state.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/unnamed.hpp"

namespace cistern::classic {

/// Collective. A dataset without a name, which is gone again unless it is given one. If the shape
/// has no elements, the dataspace is null. A compressing collector adds its filters.
[[nodiscard]] h5::Unnamed create_dataset(CollectorState& state, hid_t file, hid_t type,
                                         Storage storage, h5::Fill fill);

/// Collective. Gives a finished dataset its name, in place of whatever had it.
void link_dataset(CollectorState& state, hid_t file, h5::Unnamed finished, const Name& name);

/// Local. Writes the elements that `memory` picks from `buffer` to `box`.
void store_block(hid_t dataset, const Storage& storage, hid_t type, const Box& box,
                 const void* buffer, const layout::View& memory);

}  // namespace cistern::classic

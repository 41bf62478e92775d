/// \file
/// Looking up, in earlier iterations, what a `Writer` reuses. This is rank 0's work.
#pragma once

#include "read/reuse_list.hpp"
#include "write/plan/additions.hpp"
#include "write/plan/inventory.hpp"
#include "write/series/catalog.hpp"

namespace cistern::collector {

/// Adds what stands for each reused node of the inventory to `links`, and returns its record.
///
/// That is one link if it can be. A dataset with named axes becomes a virtual dataset, and enters
/// the inventory so that it gets scales. A group that holds such a dataset, or that itself reuses
/// something, becomes a new group whose members are reused one by one.
/// \throws NotFoundError, FormatError
[[nodiscard]] reader::ReuseList link_originals(const series::Catalog& catalog,
                                               plan::Inventory& inventory,
                                               plan::Additions& additions);

}  // namespace cistern::collector

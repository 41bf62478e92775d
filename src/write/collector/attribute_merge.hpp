/// \file
/// Joining the attributes of ranks that have made different calls.
#pragma once

#include "base/wire.hpp"
#include "write/comm/distinct.hpp"
#include "write/plan/attributes.hpp"

namespace cistern::collector {

/// Ranks that have made the same changes in different orders then hold the same.
void sort_by_name(plan::Attributes& attributes);

void pack_owner(Packer& out, const plan::AttributeOwner& owner);
[[nodiscard]] plan::AttributeOwner unpack_owner(Unpacker& in);

void pack_attributes(Packer& out, const plan::Attributes& attributes);

/// All changes, sorted, from each group's `pack_attributes`.
/// \throws MismatchError if two groups differ on an attribute.
[[nodiscard]] plan::Attributes merge_attributes_of(const comm::DistinctTexts& groups);

}  // namespace cistern::collector

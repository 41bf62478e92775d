/// \file
/// Named axes: which names a dataset gets, and which scale each name stands for.
#pragma once

#include "write/plan/additions.hpp"
#include "write/plan/schedule.hpp"

namespace cistern::plan {

/// Gives a dataset the names that its call gives, or, if it `is_new`, that a rule does.
/// \throws UsageError for a wrong number of names; MismatchError if it has other ones.
void name_axes(Node& node, const std::string& name, bool is_new, const DatasetOptions& given,
               const ScheduleOptions& policy);

/// Fills in the `scales`, `users` and `removals` of `links`, and takes the placeholders out of the
/// inventory.
///
/// A name holds for the datasets of one group. Its scale is the dataset of that name in the group,
/// else coordinates of the right length in the nearest group above, else a new placeholder.
/// \throws MismatchError for a name with two lengths; UsageError if another object has the name.
void plan_scales(Inventory& inventory, const Attributes& attributes,
                 const std::function<void(const std::string&)>& warn, Additions& additions);

}  // namespace cistern::plan

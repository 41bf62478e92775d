/// \file
/// Reuse and named axes, at the two ends of an iteration: `begin` and the commit.
#pragma once

#include "write/collector/settings.hpp"
#include "write/plan/inventory.hpp"
#include "write/series/own_run.hpp"

#include <functional>

namespace cistern::collector {

/// On rank 0, before the iteration is begun. If it exists, packs what later iterations reuse of it,
/// and what it reuses itself. \throws UsageError if it would be replaced, and is reused or
/// another series' file; whatever keeps a later iteration from being read.
[[nodiscard]] std::string survey_reuse(const Settings& settings, std::uint64_t id);

/// On rank 0, under the lock under which the iteration is published. Throws as that does, and
/// ChangedError if more of it is reused than `survey` has found.
void survey_again(const Settings& settings, std::uint64_t id, std::string_view survey);

/// On every rank. Makes the inventory refuse changes to either.
[[nodiscard]] plan::Inventory protect(plan::Inventory inventory, std::string_view survey);

/// On rank 0, once the last round is planned. Null if there is nothing to add.
[[nodiscard]] std::shared_ptr<const plan::Additions> plan_additions(
    const series::Catalog& catalog, std::string_view survey,
    const std::optional<series::RunMark>& mark, plan::Inventory& inventory,
    const plan::Attributes& attributes, const std::function<void(const std::string&)>& warn);

}  // namespace cistern::collector

/// \file
/// Rank 0's part in making a finished file an iteration of its series, beside other jobs.
#pragma once

#include "write/collector/iteration_file.hpp"
#include "write/plan/inventory.hpp"
#include "write/series/own_run.hpp"
#include "write/series/removal.hpp"

namespace cistern::collector {

/// A commit relies on the rest of its series: that what it reuses is there, and that nobody reuses
/// what it replaces. The one file is locked from `begin` on. With a file per iteration, other jobs
/// go on meanwhile, so both are checked again under the lock under which the file gets its name.
class Publisher {
public:
    Publisher(const Settings& settings, series::OwnRun& run, std::uint64_t id)
        : settings_(settings), catalog_(settings.catalog()), run_(run), id_(id) {}

    /// Once the last round is planned, and before the originals are looked up. Returns the mark
    /// that the iteration needs.
    [[nodiscard]] std::optional<series::RunMark> prepare(const plan::Inventory& inventory);

    /// Looking into other files takes libhdf5. If that is needed without `may_call_hdf5`, nothing
    /// is published yet, and the result is false. \throws ChangedError if another job has been in
    /// between.
    [[nodiscard]] bool publish(IterationFile& file, bool may_call_hdf5);

    /// Of the published file.
    [[nodiscard]] const sys::Identity& identity() const noexcept { return identity_; }

private:
    void publish_draft(series::Draft& draft);

    const Settings& settings_;
    const series::Catalog& catalog_;
    series::OwnRun& run_;
    std::uint64_t id_;
    series::Versions originals_;
    sys::Identity identity_;
};

}  // namespace cistern::collector

/// \file
/// Deleting old iterations after a commit. Nothing good is deleted for something unproven.
#pragma once

#include "write/collector/settings.hpp"
#include "write/plan/inventory.hpp"
#include "write/series/removal.hpp"

namespace cistern::collector {

/// An iteration that has just been published.
struct Commit {
    std::uint64_t id;
    sys::Identity file;
    const plan::Inventory& contents;
};

/// Collective. Deletes what `keep_last` and `keep_every` let go after this commit.
///
/// Before anything is deleted, its iteration is opened again and compared with it. An older one
/// counts towards `keep_last` only if it opens. What another job or program is using, or has got
/// in the way of, is left to the next commit.
/// \throws FormatError if the comparison fails. The iteration has then been set aside, and nothing
/// has been deleted.
void apply_retention(const comm::Communicator& comm, const Settings& settings,
                     const Commit& commit);

/// Local. Takes damaged iterations out of the series. Returns for each a clause that says where it
/// has gone, or why it could not be moved.
[[nodiscard]] std::map<std::uint64_t, std::string> try_to_set_aside(
    const series::Catalog& catalog, const series::Versions& damaged);

}  // namespace cistern::collector

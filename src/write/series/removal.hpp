/// \file
/// Taking iterations out of a series. Each check is made again under the lock under which the
/// iteration goes, so it holds whatever other jobs commit meanwhile.
#pragma once

#include "write/series/catalog.hpp"

#include <functional>

namespace cistern::series {

/// For some iterations, the identity that the file had before it was examined.
using Versions = std::map<std::uint64_t, std::optional<sys::Identity>>;

struct Removal {
    /// In this order, in which an original must come after its users.
    std::vector<std::uint64_t> ids;
    /// Those that make the others dispensable. If one has changed, no more are removed.
    Versions kept = {};
    /// Whether what stays is on disk before anything goes. In the one file it always is.
    bool syncs = true;
    /// Whether the one file gives the disk space back, or keeps it for the next iteration.
    bool frees_space = true;
    /// If set, is called in the handler of an error that concerns one iteration, which stays.
    /// Unless it throws, the others go on. If unset, none goes if any is reused.
    std::function<void(std::uint64_t, const Error&)> on_refusal = {};
};

/// Returns those that were there and have gone.
/// \throws UsageError for one that is reused, or whose file holds something else; BusyError;
/// ChangedError for one of `kept`; whatever keeps a later iteration from being read.
std::vector<std::uint64_t> remove(const Catalog& catalog, const Removal& removal);

/// \throws NotFoundError too, if it is not there.
void remove_one(const Catalog& catalog, std::uint64_t id, bool syncs = true);
/// Passes over files that belong to no iteration of the series.
void remove_after(const Catalog& catalog, std::uint64_t id, bool syncs = true);

/// Those of `ids` that no iteration that stays may reuse. An original comes after its users.
[[nodiscard]] std::vector<std::uint64_t> removable(const Catalog& catalog,
                                                   const std::vector<std::uint64_t>& ids);

/// \throws UsageError, which says `cannot <verb>`, if an iteration that is not among `leaving`
/// reuses this one, as far as the ledger knows. Throws too if it cannot know.
void refuse_if_reused(const Catalog& catalog, std::string_view verb, std::uint64_t id,
                      const IdSet& leaving = {});

/// Gives a file a name that ends in `.damaged`, and returns that. \throws BusyError
std::string rename_damaged(const std::filesystem::path& path);

/// Renames damaged iterations, so that they are kept but no longer listed. Returns the new name of
/// each file or, in the one-file form, of each group.
/// \throws ChangedError if one is no longer the version that was found damaged; BusyError
std::map<std::uint64_t, std::string> set_aside(const Catalog& catalog, const Versions& damaged);

}  // namespace cistern::series

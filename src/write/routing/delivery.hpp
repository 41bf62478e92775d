/// \file
/// How the rows of indexed blocks travel between the ranks that have them and the ranks that own
/// their place in the dataset. Writing follows a delivery forwards, and reading backwards.
#pragma once

#include "base/row_ids.hpp"
#include "read/indexed.hpp"
#include "write/routing/exchange.hpp"

namespace cistern::routing {

using detail::RowIds;
using reader::RowRun;

/// An id that was given twice.
struct Duplicate {
    std::uint64_t id = 0;
    int first_rank = 0;
    int second_rank = 0;
};

/// One rank's part of a delivery. It takes 4 bytes for each row, and 16 for each gap in the ids.
struct Delivery {
    std::vector<std::uint64_t> serials;  ///< Of every rank's ids.
    std::uint64_t granule = 1;

    Bounds given;  ///< This rank's sorted ids, by their owner.
    Bounds owned;  ///< `slots`, by the rank that has each row.
    /// For each row of any rank that falls into this one's range, its index among the distinct
    /// ones. Of equal ids, all but the lowest rank's first are marked as superseded.
    std::vector<std::uint32_t> slots = {};
    std::vector<RowRun> runs = {};  ///< The distinct ids, ascending.
    std::size_t distinct = 0;
    std::optional<Duplicate> duplicate = {};  ///< The lowest in this rank's range.
};

/// What stays with a list of ids.
struct Cache {
    std::vector<std::shared_ptr<const Delivery>>
        deliveries;  ///< They differ only in their granule.
    /// The ids of several blocks of one dataset, which start with these, and the serial of each.
    std::shared_ptr<const RowIds> joined;
    std::vector<std::uint64_t> joined_serials;
};

/// Local. Returns `work(Cache&)`, under the cache's lock.
template <class Work>
auto with_cache(const RowIds& ids, const Work& work) {
    const std::scoped_lock lock(ids.cache_mutex);
    if (!ids.cache) {
        ids.cache = std::make_shared<Cache>();
    }
    return work(*ids.cache);
}

/// Collective. The delivery that was last worked out for the same ids on all ranks, or else a new
/// one. No rank's range starts inside a `granule` of rows.
[[nodiscard]] std::shared_ptr<const Delivery> delivery_for(const comm::Communicator& comm,
                                                           const RowIds& ids,
                                                           std::uint64_t granule = 1);

}  // namespace cistern::routing

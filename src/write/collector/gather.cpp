#include "write/collector/gather.hpp"

#include "write/comm/distinct.hpp"

namespace cistern::collector {
namespace {

using plan::DecompositionCache;
using plan::MergedRequests;

/// Collective. Finds in the cache the decompositions to which every rank contributes as before.
void look_up(const comm::Communicator& comm, MergedRequests& merged,
             const plan::PackedRequests& own, DecompositionCache& cache, Outcome& outcome) {
    std::vector<DecompositionCache::Slots> slots;
    attempt(outcome, [&] {
        for (const plan::MergedDecomposition& decomposition : merged.decompositions) {
            slots.push_back(cache.matching(plan::own_contribution(decomposition, own)));
        }
    });
    comm.agree(outcome);
    comm.intersect(slots);
    for (std::size_t index = 0; index < slots.size(); ++index) {
        if (slots[index] != 0) {
            merged.decompositions[index].planned = cache.use(slots[index]);
        }
    }
}

/// Collective. Gathers and arranges the others, and adds them to the cache.
void gather_missing(const comm::Communicator& comm, MergedRequests& merged,
                    const plan::PackedRequests& own, DecompositionCache& cache, Outcome& outcome) {
    if (std::ranges::all_of(merged.decompositions, [](auto& one) { return bool(one.planned); })) {
        return;
    }
    std::vector<const plan::MergedDecomposition*> missing;
    std::string packed;
    comm.together([&] {
        for (const plan::MergedDecomposition& decomposition : merged.decompositions) {
            if (!decomposition.planned) {
                missing.push_back(&decomposition);
            }
        }
        packed = plan::pack_missing(merged, own);
    });
    const RankBuffers all = comm.all_gather(packed);
    attempt(outcome, [&] {
        plan::arrange(merged, all);
        for (const plan::MergedDecomposition* decomposition : missing) {
            cache.add(std::string(plan::own_contribution(*decomposition, own)),
                      decomposition->planned);
        }
    });
}

}  // namespace

void announce_requests(comm::CallInfo& mine, const plan::PackedRequests& own,
                       const DecompositionCache& cache) {
    mine.with_digest(std::hash<std::string>()(own.descriptions));
    if (own.contributions.size() == 1) {
        mine.with_bits(cache.matching(own.contributions.front()));
    }
}

MergedRequests gather_requests(const comm::Communicator& comm, const plan::PackedRequests& own,
                               const comm::CallSummary& summary, DecompositionCache& cache,
                               Outcome& outcome) {
    MergedRequests merged;
    if (summary.has_one_digest()) {
        const plan::RankGroup all{own.descriptions};
        attempt(outcome, [&] { merged = plan::merge_descriptions({&all, 1}, 0); });
        if (own.contributions.empty()) {
            return merged;
        }
        if (summary.common_bits() != 0) {
            attempt(outcome, [&] {
                merged.decompositions.front().planned = cache.use(summary.common_bits());
            });
            return merged;
        }
    } else {
        const comm::DistinctTexts texts = comm::gather_distinct(comm, own.descriptions);
        attempt(outcome, [&] {
            std::vector<plan::RankGroup> groups;
            groups.reserve(texts.lowest_ranks.size());
            for (const int rank : texts.lowest_ranks) {
                groups.push_back({texts.of(rank), rank});
            }
            merged = plan::merge_descriptions(groups, texts.own);
        });
    }
    look_up(comm, merged, own, cache, outcome);
    gather_missing(comm, merged, own, cache, outcome);
    return merged;
}

}  // namespace cistern::collector

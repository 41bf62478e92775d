/// \file
/// From the requests of all ranks to one list for the round. Every rank computes the same.
///
/// The descriptions are merged first. That tells which decompositions the round has, and only
/// those that are not in the cache are then gathered and arranged.
#pragma once

#include "write/plan/decomposition_cache.hpp"
#include "write/plan/requests.hpp"

namespace cistern::plan {

/// The descriptions that some ranks have in common.
struct RankGroup {
    std::string_view descriptions;
    int lowest_rank = 0;
};

struct MergedDataset {
    SharedSpec spec;
    int rank = 0;                                   ///< The lowest that named the dataset.
    std::optional<std::size_t> decomposition = {};  ///< Its number, if any rank gives blocks.
};

/// Datasets to which each rank contributes alike have one decomposition.
struct MergedDecomposition {
    std::string_view dataset;  ///< The first that has it.
    /// Its number among this rank's contributions, if this rank has one.
    std::optional<std::size_t> own_contribution;
    std::shared_ptr<PlannedDecomposition> planned = {};  ///< From the cache, or from `arrange`.
};

struct MergedRequests {
    std::map<std::string, int> removals;  ///< Each with the lowest rank that asked for it.
    std::map<std::string, int> required;  ///< Those of them that must exist.
    std::map<std::string, MergedDataset, std::less<>> datasets;
    std::vector<MergedDecomposition> decompositions;
    Notes notes;  ///< Where ranks differ, the lowest counts until the commit refuses that.
};

/// `groups` are in the order of their lowest ranks, and this rank is in `own_group`.
/// \throws MismatchError: with the rank, the dataset, and what was expected and received.
[[nodiscard]] MergedRequests merge_descriptions(std::span<const RankGroup> groups,
                                                std::size_t own_group);

/// This rank's contribution to a decomposition, packed; empty if it has none.
[[nodiscard]] std::string_view own_contribution(const MergedDecomposition& decomposition,
                                                const PackedRequests& own);

/// This rank's contributions to the decompositions that are not `planned` yet.
[[nodiscard]] std::string pack_missing(const MergedRequests& merged, const PackedRequests& own);

/// Makes those decompositions from every rank's `pack_missing`.
/// \throws MismatchError, UsageError: with the rank and the dataset.
void arrange(MergedRequests& merged, const RankBuffers& missing);

/// Rethrows the current exception as one about a dataset, from `rank` unless it names another.
[[noreturn]] void rethrow_about(std::string_view dataset, int rank);

}  // namespace cistern::plan

#include "write/plan/merge.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"

#include <algorithm>

namespace cistern::plan {
namespace {

/// Merges the groups' descriptions, one after the other.
class Merger {
public:
    void add(const RankGroup& group, bool is_own) {
        const int rank = group.lowest_rank;
        Descriptions descriptions = decode_descriptions(group.descriptions);
        check_call(rank, descriptions.call);
        for (const auto& [path, must_exist] : descriptions.removals) {
            merged_.removals.try_emplace(std::string(path), rank);
            if (must_exist) {
                merged_.required.try_emplace(std::string(path), rank);
            }
        }
        merged_.notes.merge(descriptions.notes);
        kinds_of_group_.clear();
        for (Descriptions::Entry& entry : descriptions.datasets) {
            MergedDataset& dataset = add(entry, rank);
            if (entry.contribution) {
                dataset.decomposition = refine(dataset.decomposition, *entry.contribution, is_own);
            }
        }
    }

    /// Numbers the kinds that are left without gaps.
    MergedRequests finish() {
        std::vector<std::optional<std::size_t>> numbers(own_contributions_.size());
        for (auto& [name, dataset] : merged_.datasets) {
            if (const auto kind = dataset.decomposition) {
                if (!numbers[*kind]) {
                    numbers[*kind] = merged_.decompositions.size();
                    merged_.decompositions.push_back({name, own_contributions_[*kind]});
                }
                dataset.decomposition = numbers[*kind];
            }
        }
        return std::move(merged_);
    }

private:
    MergedDataset& add(Descriptions::Entry& entry, int rank) {
        auto& datasets = merged_.datasets;
        // Names ascend, so those of the first group all go to the end.
        const auto next = datasets.empty() || datasets.rbegin()->first < entry.name
                              ? datasets.end()
                              : datasets.lower_bound(entry.name);
        if (next == datasets.end() || next->first != entry.name) {
            return datasets
                .emplace_hint(next, entry.name, MergedDataset{std::move(entry.spec), rank})
                ->second;
        }
        try {
            merge_into(next->second.spec, entry.spec,
                       "on rank " + std::to_string(next->second.rank));
        } catch (const Error&) {
            rethrow_about(entry.name, rank);
        }
        return next->second;
    }

    /// Two datasets are of one kind while every group so far has contributed alike to both.
    std::size_t refine(std::optional<std::size_t> kind, std::size_t contribution, bool is_own) {
        const auto [refined, is_new] =
            kinds_of_group_.try_emplace({kind, contribution}, own_contributions_.size());
        if (is_new) {
            const auto inherited = kind ? own_contributions_[*kind] : std::nullopt;
            own_contributions_.push_back(is_own ? contribution : inherited);
        }
        return refined->second;
    }

    void check_call(int rank, std::string_view call) {
        if (call_.empty()) {
            call_ = call;
            call_rank_ = rank;
        } else if (!call.empty() && call != call_) {
            throw MismatchError(
                concat("expected ", call_, " as on rank ", call_rank_, ", received ", call,
                       "; ranks that differ in their order must use put"),
                rank);
        }
    }

    MergedRequests merged_;
    std::map<std::pair<std::optional<std::size_t>, std::size_t>, std::size_t> kinds_of_group_;
    std::vector<std::optional<std::size_t>> own_contributions_;  ///< By kind.
    std::string_view call_;
    int call_rank_ = 0;
};

}  // namespace

void rethrow_about(std::string_view dataset, int rank) {
    Failure failure = Failure::current().in("dataset " + quote(dataset));
    if (failure.rank == Error::no_rank) {
        failure.rank = rank;
    }
    failure.raise();
}

MergedRequests merge_descriptions(std::span<const RankGroup> groups, std::size_t own_group) {
    Merger merger;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        merger.add(groups[group], group == own_group);
    }
    return merger.finish();
}

std::string_view own_contribution(const MergedDecomposition& decomposition,
                                  const PackedRequests& own) {
    const auto number = decomposition.own_contribution;
    return number ? own.contributions[*number] : std::string_view();
}

std::string pack_missing(const MergedRequests& merged, const PackedRequests& own) {
    Packer out;
    for (const MergedDecomposition& decomposition : merged.decompositions) {
        if (!decomposition.planned) {
            out.text(own_contribution(decomposition, own));
        }
    }
    return out.take();
}

void arrange(MergedRequests& merged, const RankBuffers& missing) {
    std::vector<Unpacker> ranks;
    ranks.reserve(missing.size());
    for (std::size_t rank = 0; rank < missing.size(); ++rank) {
        ranks.emplace_back(missing[rank]);
    }
    layout::Contribution contribution;
    for (MergedDecomposition& decomposition : merged.decompositions) {
        if (decomposition.planned) {
            continue;
        }
        try {
            layout::Arranger arranger(static_cast<int>(ranks.size()));
            for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
                if (const std::string_view packed = ranks[rank].text(); !packed.empty()) {
                    decode_contribution(packed, contribution);
                    arranger.add(static_cast<int>(rank), contribution);
                }
            }
            decomposition.planned = std::make_shared<PlannedDecomposition>(arranger.finish());
        } catch (const Error&) {
            rethrow_about(decomposition.dataset,
                          merged.datasets.find(decomposition.dataset)->second.rank);
        }
    }
}

}  // namespace cistern::plan

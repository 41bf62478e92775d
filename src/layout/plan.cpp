#include "layout/plan.hpp"

#include "core/failure.hpp"
#include "core/message.hpp"

#include <algorithm>

namespace cistern::layout {
namespace {

/// Where a dataset's offers are: for each party that has one, its place in their extents.
using Sources = std::vector<std::pair<std::size_t, std::size_t>>;

Decomposition arrange(const Census& census, const Sources& sources) {
    std::vector<std::pair<int, std::size_t>> offers;
    for (const auto& [party, place] : sources) {
        for (const int rank : census.parties[party].ranks) {
            offers.emplace_back(rank, place);
        }
    }
    if (sources.size() > 1) {
        std::ranges::sort(offers);
    }
    Arranger arranger(static_cast<int>(census.extents.size()));
    Offer offer;
    for (const auto& [rank, place] : offers) {
        decode_offer(census.extents[static_cast<std::size_t>(rank)], place, offer);
        arranger.add(rank, offer);
    }
    return arranger.finish();
}

/// Merges the parties' catalogues, one after the other.
class Merger {
public:
    void add(std::size_t party, int rank, const Catalogue& catalogue) {
        check_focus(rank, catalogue.focus);
        for (const std::string_view path : catalogue.removals) {
            plan_.removals.try_emplace(std::string(path), rank);
        }
        for (const Catalogue::Entry& entry : catalogue.datasets) {
            const auto [dataset, is_new] =
                plan_.datasets.try_emplace(std::string(entry.name), DatasetPlan{entry.wish, rank});
            try {
                if (!is_new) {
                    dataset->second.wish.merge(entry.wish,
                                               "on rank " + std::to_string(dataset->second.rank));
                }
            } catch (const Error&) {
                rethrow_about(entry.name, rank);
            }
            if (entry.offer) {
                sources_[dataset->first].emplace_back(party, *entry.offer);
            }
        }
    }

    Plan finish(const Census& census) {
        std::map<Sources, std::shared_ptr<const Decomposition>> known;
        for (const auto& [name, sources] : sources_) {
            DatasetPlan& dataset = plan_.datasets.at(std::string(name));
            auto& decomposition = known[sources];
            try {
                if (!decomposition) {
                    decomposition = std::make_shared<Decomposition>(arrange(census, sources));
                }
            } catch (const Error&) {
                rethrow_about(name, dataset.rank);
            }
            dataset.decomposition = decomposition;
        }
        return std::move(plan_);
    }

private:
    void check_focus(int rank, std::string_view focus) {
        if (focus_.empty()) {
            focus_ = focus;
            focus_rank_ = rank;
        } else if (!focus.empty() && focus != focus_) {
            throw MismatchError(
                concat("expected ", focus_, " as on rank ", focus_rank_, ", received ", focus,
                       "; ranks that differ in their order must use put"),
                rank);
        }
    }

    Plan plan_;
    std::map<std::string_view, Sources> sources_;
    std::string_view focus_;
    int focus_rank_ = 0;
};

}  // namespace

void rethrow_about(std::string_view dataset, int rank) {
    Failure failure = Failure::current().in("dataset " + quote(dataset));
    if (failure.rank == Error::no_rank) {
        failure.rank = rank;
    }
    failure.raise();
}

Plan make_plan(const Census& census) {
    Merger merger;
    for (std::size_t party = 0; party < census.parties.size(); ++party) {
        merger.add(party, census.parties[party].ranks.front(),
                   decode_catalogue(census.parties[party].catalogue));
    }
    return merger.finish(census);
}

}  // namespace cistern::layout

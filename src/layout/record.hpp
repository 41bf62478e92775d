/// \file
/// What one rank says in a round, and the form in which it travels.
#pragma once

#include "core/wire.hpp"
#include "layout/arrange.hpp"

#include <cistern/options.hpp>

#include <map>
#include <optional>
#include <set>

namespace cistern::layout {

/// All that ranks must agree on about one dataset, apart from its blocks.
struct Wish {
    std::optional<Type> type = {};  ///< Unset if the dataset is only resized.
    DatasetOptions options = {};
    std::optional<Shape> declared = {};
    std::optional<Shape> resized = {};
    std::optional<std::string> scalar = {};  ///< The bytes of a dataset without axes.

    /// Takes on what `other` adds. Of two string types the wider counts.
    /// \throws MismatchError, where `whence` tells where this wish came from.
    void merge(const Wish& other, std::string_view whence);
};

struct Record {
    struct Entry {
        Wish wish;
        std::optional<Offer> offer = {};
    };

    /// The call that the rank is in, if all ranks that are in such a call must be in the same.
    std::string focus;
    std::uint64_t tally = 0;
    std::set<std::string> removals;
    std::map<std::string, Entry> datasets;
};

/// A record in two parts. Ranks that run the same code have the same catalogue.
struct Statement {
    std::string catalogue;  ///< Names, types and options.
    std::string extents;    ///< The tally and the offers; datasets with equal ones share one.
};

[[nodiscard]] Statement encode(const Record& record);

/// The ranks that have one catalogue.
struct Party {
    std::string catalogue;
    std::vector<int> ranks;  ///< Ascending.
};

/// All ranks' statements.
struct Census {
    std::vector<Party> parties;  ///< By their lowest rank.
    Parcels extents;             ///< By rank.
};

struct Catalogue {
    struct Entry {
        std::string_view name;
        Wish wish;
        std::optional<std::size_t> offer;  ///< Its place in the extents of each of these ranks.
    };

    std::string_view focus;
    std::vector<std::string_view> removals;
    std::vector<Entry> datasets;
};

[[nodiscard]] Catalogue decode_catalogue(std::string_view catalogue);
[[nodiscard]] std::uint64_t decode_tally(std::string_view extents);
/// Fills `offer`, whose memory it reuses.
void decode_offer(std::string_view extents, std::size_t place, Offer& offer);

}  // namespace cistern::layout

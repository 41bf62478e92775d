/// \file
/// The form in which a dataset's elements are stored, as the call's options and the rules choose.
#pragma once

#include <cistern/options.hpp>

#include <span>

namespace cistern::precision {

/// How far floating-point values are rounded. At most one of the two is set.
struct Precision {
    std::optional<double> tolerance = {};
    std::optional<int> significant_bits = {};
    bool may_round = true;  ///< If not, the tolerance only limits what a narrower type may lose.

    friend bool operator==(const Precision&, const Precision&) = default;
};

struct Form {
    Type type;
    Precision precision = {};
    std::vector<std::byte> fill = {};  ///< One element of `type`; empty for zeros.
    std::vector<Value> markers = {};   ///< For missing values, as they were given. The fill is one.

    friend bool operator==(const Form&, const Form&) = default;
};

/// For a new dataset whose elements are given as `type`. The call's options beat the rules.
///
/// A rule passes over the datasets that a setting is not meant for, as a floating-point `store_as`
/// does over integers. Only floating-point values are ever rounded.
/// \throws UsageError for settings that do not suit the type, or each other.
[[nodiscard]] Form choose_form(const Type& type, const DatasetOptions& call,
                               std::span<const DatasetRule> rules, const std::string& name);

/// The precision for new blocks of a dataset that an earlier commit has rounded to `recorded`. They
/// are rounded only if that is `asked` for again, and never further, so the record stays true.
[[nodiscard]] Precision within(const Precision& recorded, const Precision& asked);

}  // namespace cistern::precision

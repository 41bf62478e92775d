/// \file
/// From all ranks' statements to the one plan of a round. Every rank computes the same.
#pragma once

#include "layout/record.hpp"

#include <memory>

namespace cistern::layout {

struct DatasetPlan {
    Wish wish;
    int rank = 0;  ///< The lowest that named the dataset.
    /// Null without blocks. Datasets that are spread alike share one.
    std::shared_ptr<const Decomposition> decomposition = {};
};

struct Plan {
    std::map<std::string, int> removals;  ///< Each with the lowest rank that asked for it.
    std::map<std::string, DatasetPlan> datasets;
};

/// \throws MismatchError, UsageError: with the rank, the dataset, and what was expected and
/// received.
[[nodiscard]] Plan make_plan(const Census& census);

/// Rethrows the current exception as one about a dataset, from `rank` unless it names another.
[[noreturn]] void rethrow_about(std::string_view dataset, int rank);

}  // namespace cistern::layout

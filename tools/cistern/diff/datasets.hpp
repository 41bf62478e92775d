/// \file
/// Comparing two datasets of any size, in bounded memory and on all cores.
#pragma once

#include "diff/elements.hpp"
#include "terminal.hpp"

#include <cistern/reader.hpp>

namespace cistern::program::diff {

struct ComparedDataset {
    const Reader& reader;
    const std::string& name;
    DatasetInfo info;
};

/// Sparse datasets cost only what they store.
/// \pre They have one shape, and their types `are_comparable`.
[[nodiscard]] Differences compare(const ComparedDataset& left, const ComparedDataset& right,
                                  const Tolerance& tolerance, Progress& progress);

}  // namespace cistern::program::diff

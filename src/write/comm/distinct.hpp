/// \file
/// Gathering texts of which most ranks have the same.
#pragma once

#include "write/comm/communicator.hpp"

namespace cistern::comm {

struct DistinctTexts {
    std::vector<int> lowest_ranks;  ///< For each distinct text, the first that has it; ascending.
    std::size_t own = 0;            ///< The position of this rank's text among those.
    RankBuffers texts;              ///< Only theirs, and none if all ranks have the same.

    [[nodiscard]] std::string_view of(int lowest_rank) const noexcept {
        return texts[static_cast<std::size_t>(lowest_rank)];
    }
};

/// Collective. Each distinct text travels from one rank only.
[[nodiscard]] DistinctTexts gather_distinct(const Communicator& comm, std::string_view mine);

}  // namespace cistern::comm

#include "write/comm/distinct.hpp"

#include <array>
#include <map>

namespace cistern::comm {

DistinctTexts gather_distinct(const Communicator& comm, std::string_view mine) {
    using Key = std::array<std::uint64_t, 2>;
    const Key own{std::hash<std::string_view>()(mine), mine.size()};
    const std::vector<std::uint64_t> keys = comm.all_gather(own);

    DistinctTexts result;
    std::vector<std::uint64_t> sizes(static_cast<std::size_t>(comm.size()));
    std::map<Key, std::size_t> positions;
    for (std::size_t rank = 0; rank < sizes.size(); ++rank) {
        const Key key{keys[2 * rank], keys[2 * rank + 1]};
        if (positions.try_emplace(key, positions.size()).second) {
            result.lowest_ranks.push_back(static_cast<int>(rank));
            sizes[rank] = key[1];
        }
    }
    result.own = positions.at(own);
    if (positions.size() > 1) {
        const bool sends = result.lowest_ranks[result.own] == comm.rank();
        result.texts = comm.all_gather(sends ? mine : std::string_view(), sizes);
    }
    return result;
}

}  // namespace cistern::comm

#include "comm/census.hpp"

#include <array>
#include <map>

namespace cistern::comm {

layout::Census take_census(const Communicator& comm, const layout::Statement& mine) {
    enum Column : std::uint8_t { hash, catalogue_size, extents_size, columns };
    const std::vector<std::uint64_t> table = comm.all_gather(std::array<std::uint64_t, columns>{
        std::hash<std::string>{}(mine.catalogue), mine.catalogue.size(), mine.extents.size()});

    const auto ranks = static_cast<std::size_t>(comm.size());
    std::vector<std::uint64_t> catalogue_sizes(ranks);
    std::vector<std::uint64_t> extents_sizes(ranks);
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> known;
    layout::Census census;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        const std::uint64_t* row = &table[rank * columns];
        const auto [entry, is_new] =
            known.try_emplace({row[hash], row[catalogue_size]}, known.size());
        if (is_new) {
            census.parties.emplace_back();
            catalogue_sizes[rank] = row[catalogue_size];
        }
        census.parties[entry->second].ranks.push_back(static_cast<int>(rank));
        extents_sizes[rank] = row[extents_size];
    }

    const bool speaks = catalogue_sizes[static_cast<std::size_t>(comm.rank())] != 0;
    if (census.parties.size() == 1) {
        census.parties.front().catalogue = mine.catalogue;
    } else {
        const Parcels catalogues =
            comm.all_gather(speaks ? mine.catalogue : std::string_view(), catalogue_sizes);
        for (layout::Party& party : census.parties) {
            party.catalogue = catalogues[static_cast<std::size_t>(party.ranks.front())];
        }
    }
    census.extents = comm.all_gather(mine.extents, extents_sizes);
    return census;
}

}  // namespace cistern::comm

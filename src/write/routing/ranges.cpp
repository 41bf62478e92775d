#include "write/routing/ranges.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace cistern::routing {

Bounds cut_by_owner(const comm::Communicator& comm, std::span<const std::uint64_t> sorted_ids,
                    std::uint64_t granule) {
    // The range of rank r should end where the ids of all ranks below that point are as many as
    // ranks 0 to r have.
    std::vector<std::uint64_t> wanted =
        comm.all_gather(std::array<std::uint64_t, 1>{sorted_ids.size()});
    std::partial_sum(wanted.begin(), wanted.end(), wanted.begin());
    std::array<std::uint64_t, 1> last_granule{sorted_ids.empty() ? 0 : sorted_ids.back() / granule};
    comm.maximise(last_granule);
    const auto count_below = [&](std::uint64_t granules) {
        return static_cast<std::size_t>(std::ranges::lower_bound(sorted_ids, granules * granule) -
                                        sorted_ids.begin());
    };

    // A binary search for all ranks at once finds, bit by bit, the last granule of each range.
    std::vector<std::uint64_t> last(wanted.size());
    std::vector<std::uint64_t> counts(wanted.size());
    for (std::uint64_t bit = std::bit_floor(last_granule[0]); bit > 0; bit /= 2) {
        for (std::size_t rank = 0; rank < last.size(); ++rank) {
            counts[rank] = count_below(last[rank] + bit);
        }
        comm::check(MPI_Allreduce(MPI_IN_PLACE, counts.data(), comm.size(), MPI_UINT64_T, MPI_SUM,
                                  comm.handle()));
        for (std::size_t rank = 0; rank < last.size(); ++rank) {
            last[rank] += counts[rank] < wanted[rank] ? bit : 0;
        }
    }

    Bounds bounds{0};
    for (std::size_t rank = 0; rank < last.size(); ++rank) {
        bounds.push_back(wanted[rank] == 0 ? 0 : count_below(last[rank] + 1));
    }
    return bounds;
}

}  // namespace cistern::routing

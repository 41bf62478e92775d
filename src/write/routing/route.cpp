#include "write/routing/route.hpp"

#include "base/message.hpp"
#include "write/routing/ranges.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <queue>

namespace cistern::routing {
namespace {

constexpr std::size_t kept_routes = 4;

/// Merges the sorted lists of ids that the ranks have sent, and gives each id its slot.
void assign_slots(Route& route, const std::uint64_t* ids) {
    using Head = std::pair<std::uint64_t, std::size_t>;  // A rank's next id, and the rank.
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    Bounds next = route.owned;
    for (std::size_t rank = 0; rank + 1 < next.size(); ++rank) {
        if (next[rank] < route.owned[rank + 1]) {
            heads.emplace(ids[next[rank]], rank);
        }
    }
    route.slots.resize(route.owned.back());

    std::size_t last_rank = 0;
    const auto take = [&](std::size_t index, std::size_t rank) {
        const std::uint64_t id = ids[index];
        if (route.runs.empty() || id > route.runs.back().end()) {
            route.runs.push_back({id, 0});
        }
        if (id == route.runs.back().end()) {
            ++route.runs.back().count;
            route.slots[index] = static_cast<std::uint32_t>(route.distinct++);
            last_rank = rank;
            return;
        }
        route.slots[index] =
            static_cast<std::uint32_t>(route.distinct - 1) | layout::RowList::superseded;
        if (!route.duplicate) {
            route.duplicate = {id, static_cast<int>(last_rank), static_cast<int>(rank)};
        }
    };
    while (!heads.empty()) {
        const std::size_t rank = heads.top().second;
        heads.pop();
        std::size_t& index = next[rank];
        const std::size_t end = route.owned[rank + 1];
        do {
            take(index++, rank);
        } while (index < end && (heads.empty() || Head(ids[index], rank) < heads.top()));
        if (index < end) {
            heads.emplace(ids[index], rank);
        }
    }
    if (route.distinct > RowIds::max_count) {
        throw UsageError(
            concat("expected fewer than 2^31 rows for one rank to write or read, "
                   "but it would have ",
                   route.distinct));
    }
    route.runs.shrink_to_fit();
}

/// Collective.
void work_out(const comm::Communicator& comm, std::span<const std::uint64_t> ids, Route& route) {
    constexpr std::size_t id_bytes = sizeof(std::uint64_t);
    route.given = cut_by_owner(comm, ids, route.granule);
    route.owned = transpose(comm, route.given);
    Scratch storage;
    std::uint64_t* received = nullptr;
    comm.together([&] {
        received =
            reinterpret_cast<std::uint64_t*>(storage.get(route.owned.back() * id_bytes).data());
    });
    exchange(comm, id_bytes,
             {route.given,
              [&](std::size_t first, std::size_t count, std::byte* buffer) {
                  std::memcpy(buffer, &ids[first], count * id_bytes);
              }},
             {route.owned, [&](std::size_t first, std::size_t count, const std::byte* buffer) {
                  std::memcpy(received + first, buffer, count * id_bytes);
              }});
    comm.together([&] { assign_slots(route, received); });
}

}  // namespace

std::shared_ptr<const Route> route_for(const comm::Communicator& comm, const RowIds& ids,
                                       std::uint64_t granule) {
    // A rank without ids owns no range, so its part of any route is the empty one.
    const Bounds none(static_cast<std::size_t>(comm.size()) + 1);
    const auto route = std::make_shared<Route>(
        Route{comm.all_gather(std::array{ids.serial()}), granule, none, none});
    const auto known = with_cache(ids, [&](Cache& cache) -> std::shared_ptr<const Route> {
        std::erase_if(cache.routes,
                      [&](const auto& old) { return old->serials != route->serials; });
        const auto found = std::ranges::find(cache.routes, granule, &Route::granule);
        return found != cache.routes.end() ? *found : nullptr;
    });
    std::array<std::uint64_t, 1> is_missing{!known && ids.size() > 0 ? 1U : 0U};
    comm.maximise(is_missing);
    if (is_missing[0] == 0) {
        return known ? known : route;
    }

    work_out(comm, ids.sorted(), *route);
    if (!known) {
        with_cache(ids, [&](Cache& cache) {
            cache.routes.insert(cache.routes.begin(), route);
            cache.routes.resize(std::min(cache.routes.size(), kept_routes));
        });
    }
    return route;
}

}  // namespace cistern::routing

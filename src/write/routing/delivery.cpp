#include "write/routing/delivery.hpp"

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
void assign_slots(Delivery& delivery, const std::uint64_t* ids) {
    using Head = std::pair<std::uint64_t, std::size_t>;  // A rank's next id, and the rank.
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    Bounds next = delivery.owned;
    for (std::size_t rank = 0; rank + 1 < next.size(); ++rank) {
        if (next[rank] < delivery.owned[rank + 1]) {
            heads.emplace(ids[next[rank]], rank);
        }
    }
    delivery.slots.resize(delivery.owned.back());

    std::size_t last_rank = 0;
    const auto take = [&](std::size_t index, std::size_t rank) {
        const std::uint64_t id = ids[index];
        if (delivery.runs.empty() || id > delivery.runs.back().end()) {
            delivery.runs.push_back({id, 0});
        }
        if (id == delivery.runs.back().end()) {
            ++delivery.runs.back().count;
            delivery.slots[index] = static_cast<std::uint32_t>(delivery.distinct++);
            last_rank = rank;
            return;
        }
        delivery.slots[index] =
            static_cast<std::uint32_t>(delivery.distinct - 1) | layout::RowList::superseded;
        if (!delivery.duplicate) {
            delivery.duplicate = {id, static_cast<int>(last_rank), static_cast<int>(rank)};
        }
    };
    while (!heads.empty()) {
        const std::size_t rank = heads.top().second;
        heads.pop();
        std::size_t& index = next[rank];
        const std::size_t end = delivery.owned[rank + 1];
        do {
            take(index++, rank);
        } while (index < end && (heads.empty() || Head(ids[index], rank) < heads.top()));
        if (index < end) {
            heads.emplace(ids[index], rank);
        }
    }
    if (delivery.distinct > RowIds::max_count) {
        throw UsageError(
            concat("expected fewer than 2^31 rows for one rank to write or read, "
                   "but it would have ",
                   delivery.distinct));
    }
    delivery.runs.shrink_to_fit();
}

/// Collective.
void work_out(const comm::Communicator& comm, std::span<const std::uint64_t> ids,
              Delivery& delivery) {
    constexpr std::size_t id_bytes = sizeof(std::uint64_t);
    delivery.given = cut_by_owner(comm, ids, delivery.granule);
    delivery.owned = transpose(comm, delivery.given);
    Scratch storage;
    std::uint64_t* received = nullptr;
    comm.together([&] {
        received =
            reinterpret_cast<std::uint64_t*>(storage.get(delivery.owned.back() * id_bytes).data());
    });
    exchange(comm, id_bytes, 1,
             {delivery.given,
              [&](std::uint64_t, std::size_t first, std::size_t count, std::byte* buffer) {
                  std::memcpy(buffer, &ids[first], count * id_bytes);
              }},
             {delivery.owned,
              [&](std::uint64_t, std::size_t first, std::size_t count, const std::byte* buffer) {
                  std::memcpy(received + first, buffer, count * id_bytes);
              }});
    comm.together([&] { assign_slots(delivery, received); });
}

}  // namespace

std::shared_ptr<const Delivery> delivery_for(const comm::Communicator& comm, const RowIds& ids,
                                             std::uint64_t granule) {
    // A rank without ids owns no range, so its part of any delivery is the empty one.
    const Bounds none(static_cast<std::size_t>(comm.size()) + 1);
    const auto delivery = std::make_shared<Delivery>(
        Delivery{comm.all_gather(std::array{ids.serial()}), granule, none, none});
    const auto known = with_cache(ids, [&](Cache& cache) -> std::shared_ptr<const Delivery> {
        std::erase_if(cache.deliveries,
                      [&](const auto& old) { return old->serials != delivery->serials; });
        const auto found = std::ranges::find(cache.deliveries, granule, &Delivery::granule);
        return found != cache.deliveries.end() ? *found : nullptr;
    });
    std::array<std::uint64_t, 1> is_missing{!known && ids.size() > 0 ? 1U : 0U};
    comm.maximise(is_missing);
    if (is_missing[0] == 0) {
        return known ? known : delivery;
    }

    work_out(comm, ids.sorted(), *delivery);
    if (!known) {
        with_cache(ids, [&](Cache& cache) {
            cache.deliveries.insert(cache.deliveries.begin(), delivery);
            cache.deliveries.resize(std::min(cache.deliveries.size(), kept_routes));
        });
    }
    return delivery;
}

}  // namespace cistern::routing

#include "write/plan/decomposition_cache.hpp"

#include "base/limits.hpp"

#include <algorithm>
#include <bit>

namespace cistern::plan {
namespace {

constexpr std::uint64_t most_cached_bytes = 24 * MiB;
constexpr std::uint64_t task_bytes = sizeof(layout::Task) + sizeof(layout::Piece);
/// Datasets with more kinds of cells than this are rare, and looking among them takes time.
constexpr std::size_t most_routes = 16;

}  // namespace

const Shape& PlannedDecomposition::chunk_shape(const layout::ChunkNeeds& needs) {
    auto known = chunk_shapes_.find(needs);
    if (known == chunk_shapes_.end()) {
        known = chunk_shapes_.emplace(needs, layout::choose_chunks(*decomposition_, needs)).first;
    }
    return known->second;
}

const std::shared_ptr<layout::Route>& PlannedDecomposition::route(const layout::Cells& cells,
                                                                  int rank) {
    for (const auto& [known, route] : routes_) {
        if (known == cells) {
            return route;
        }
    }
    if (routes_.size() == most_routes) {
        forget_routes();
    }
    auto route = std::make_shared<layout::Route>(layout::route(*decomposition_, cells, rank));
    route_bytes_ += route->most_cells * task_bytes;
    return routes_.emplace_back(cells, std::move(route)).second;
}

std::uint64_t PlannedDecomposition::bytes() const noexcept {
    const layout::BoxList& blocks = decomposition_->blocks;
    return blocks.size() * (sizeof(int) + 2 * blocks.axes() * sizeof(std::uint64_t)) + route_bytes_;
}

void PlannedDecomposition::forget_routes() noexcept {
    routes_.clear();
    route_bytes_ = 0;
}

DecompositionCache::Slots DecompositionCache::matching(
    std::string_view contribution) const noexcept {
    Slots found = 0;
    for (std::size_t slot = 0; slot < slot_count; ++slot) {
        if (slots_[slot].decomposition && slots_[slot].contribution == contribution) {
            found |= Slots{1} << slot;
        }
    }
    return found;
}

std::shared_ptr<PlannedDecomposition> DecompositionCache::use(Slots slots) noexcept {
    Slot& slot = slots_[static_cast<std::size_t>(std::countr_zero(slots))];
    slot.last_use = ++uses_;
    return slot.decomposition;
}

void DecompositionCache::add(std::string contribution,
                             std::shared_ptr<PlannedDecomposition> decomposition) noexcept {
    *std::ranges::min_element(slots_, {}, &Slot::last_use) = {std::move(contribution),
                                                              std::move(decomposition), ++uses_};
}

void DecompositionCache::trim() noexcept {
    for (;;) {
        std::uint64_t bytes = 0;
        Slot* oldest = nullptr;
        for (Slot& slot : slots_) {
            if (!slot.decomposition) {
                continue;
            }
            if (slot.decomposition->bytes() > most_cached_bytes) {
                slot.decomposition->forget_routes();
            }
            bytes += slot.decomposition->bytes();
            oldest = oldest == nullptr || slot.last_use < oldest->last_use ? &slot : oldest;
        }
        if (bytes <= most_cached_bytes) {
            return;
        }
        *oldest = {};
    }
}

}  // namespace cistern::plan

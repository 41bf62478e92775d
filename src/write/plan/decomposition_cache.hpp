/// \file
/// Decompositions that earlier rounds and iterations have seen, with all that was planned for them.
#pragma once

#include "write/layout/chunking.hpp"
#include "write/layout/route.hpp"

#include <array>
#include <map>
#include <memory>
#include <string>

namespace cistern::plan {

/// A decomposition, and the results that depend on little else. Each is worked out once.
class PlannedDecomposition {
public:
    explicit PlannedDecomposition(layout::Decomposition decomposition)
        : decomposition_(std::make_shared<const layout::Decomposition>(std::move(decomposition))) {}

    [[nodiscard]] const std::shared_ptr<const layout::Decomposition>& get() const noexcept {
        return decomposition_;
    }
    [[nodiscard]] const Shape& chunk_shape(const layout::ChunkNeeds& needs);
    [[nodiscard]] const std::shared_ptr<layout::Route>& route(const layout::Cells& cells, int rank);

    /// About the memory of the rank that holds most. It is the same number on all ranks.
    [[nodiscard]] std::uint64_t bytes() const noexcept;
    void forget_routes() noexcept;

private:
    std::shared_ptr<const layout::Decomposition> decomposition_;
    std::map<layout::ChunkNeeds, Shape> chunk_shapes_;
    std::vector<std::pair<layout::Cells, std::shared_ptr<layout::Route>>> routes_;
    std::uint64_t route_bytes_ = 0;
};

/// All ranks make the same changes, so a slot holds the same decomposition on all. Each rank also
/// keeps its own contribution to it. If every rank gives that again, it is that decomposition, and
/// nothing needs to be gathered.
class DecompositionCache {
public:
    using Slots = std::uint64_t;  ///< A bit for each.
    static constexpr std::size_t slot_count = 64;

    /// The slots to which this rank has contributed just that.
    [[nodiscard]] Slots matching(std::string_view contribution) const noexcept;

    /// What the first of some slots holds.
    [[nodiscard]] std::shared_ptr<PlannedDecomposition> use(Slots slots) noexcept;

    /// Takes the slot that has been unused for longest.
    void add(std::string contribution,
             std::shared_ptr<PlannedDecomposition> decomposition) noexcept;

    /// Forgets what has been unused for longest, until the rest fits the bound on memory.
    void trim() noexcept;

    /// After a failure, which may have left the ranks' caches different.
    void clear() noexcept { slots_ = {}; }

private:
    struct Slot {
        std::string contribution;
        std::shared_ptr<PlannedDecomposition> decomposition;
        std::uint64_t last_use = 0;
    };

    std::array<Slot, slot_count> slots_;
    std::uint64_t uses_ = 0;
};

}  // namespace cistern::plan

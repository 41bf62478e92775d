/// \file
/// The members of `Series` that change files.

#include "read/series/state.hpp"
#include "write/series/removal.hpp"

#include <cistern/detail/hdf5_mutex.hpp>

namespace cistern {
namespace {

/// Returns `work(catalog)`, for the state of a `Series`.
auto change_series(const auto& state, const auto& work) {
    const std::scoped_lock lock(detail::hdf5_mutex());
    if (!state.catalog) {
        state.catalog = std::make_shared<const series::Catalog>(state.listing.pattern());
    }
    return work(*state.catalog);
}

}  // namespace

void Series::remove(std::uint64_t id) const {
    change_series(*state_, [&](const series::Catalog& catalog) { remove_one(catalog, id); });
}

bool Series::recover() const {
    return change_series(*state_, [](const series::Catalog& catalog) { return catalog.recover(); });
}

}  // namespace cistern

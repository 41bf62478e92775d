/// \file
/// What the copies of a `Series` share.
#pragma once

#include "read/open.hpp"
#include "read/series/listing.hpp"

#include <cistern/series.hpp>

namespace cistern {

namespace series {
class Catalog;
}

struct Series::State {
    State(const std::filesystem::path& name, std::size_t threads, Checking checking)
        : listing(name), opening{.threads = threads, .trust = reader::trust_for(checking)} {}

    series::Listing listing;
    reader::Opening opening;
    /// For `remove` and `recover`, which `write/series/changes.cpp` defines. They make it when it
    /// is first needed, and use it under `detail::hdf5_mutex()`.
    mutable std::shared_ptr<const series::Catalog> catalog;
};

}  // namespace cistern

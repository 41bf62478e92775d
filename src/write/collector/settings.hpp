/// \file
/// What a collector was opened with: its series, its access mode and its options.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/series/catalog.hpp"

#include <cistern/options.hpp>

namespace cistern::collector {

/// The same on all ranks.
class Settings {
public:
    /// Collective. Rank 0's options count. \throws MismatchError if names or accesses differ.
    Settings(const comm::Communicator& comm, const std::filesystem::path& name, Access access,
             const Options& options);

    [[nodiscard]] Access access() const noexcept { return access_; }
    [[nodiscard]] const Options& options() const noexcept { return options_; }
    [[nodiscard]] const series::Catalog& catalog() const noexcept { return *catalog_; }

private:
    Access access_;
    Options options_;
    std::optional<series::Catalog> catalog_;
};

}  // namespace cistern::collector

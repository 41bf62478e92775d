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
    /// The most that one read or write of this rank may use. Only this may differ between ranks.
    [[nodiscard]] std::size_t threads() const noexcept { return threads_; }

private:
    Access access_;
    Options options_;
    std::optional<series::Catalog> catalog_;
    std::size_t threads_ = 1;
};

}  // namespace cistern::collector

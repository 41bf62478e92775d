/// \file
/// Where a collector's files go, and which engine may write there.
#pragma once

#include "engine/backend.hpp"
#include "h5/handle_manager.hpp"
#include "series/catalog.hpp"
#include "series/draft.hpp"

#include <cistern/reader.hpp>

#include <set>

namespace cistern::collector {

/// An iteration's file while it is being written.
struct Workpiece {
    std::unique_ptr<series::Draft> draft;  ///< On rank 0.
    std::unique_ptr<engine::Backend> backend;
    Engine engine = Engine::automatic;
    bool has_contents = false;
};

class Site {
public:
    /// Collective. Rank 0's options count. \throws MismatchError if names or accesses differ.
    Site(const comm::Communicator& comm, const std::filesystem::path& name, Access access,
         const Options& options);

    [[nodiscard]] Access access() const noexcept { return access_; }
    [[nodiscard]] const Options& options() const noexcept { return options_; }
    [[nodiscard]] const series::Catalog& catalog() const noexcept { return *catalog_; }
    [[nodiscard]] bool is_durable() const noexcept;

    /// Collective. Starts the file of an iteration.
    [[nodiscard]] Workpiece start(std::uint64_t id, engine::Meter& meter);

    /// Collective. Opens a committed iteration, the same version of it on all ranks.
    [[nodiscard]] Reader read(std::uint64_t id);

    /// Collective. Deletes what `keep_last` lets go, now that this iteration is published.
    void apply_retention(std::uint64_t id) const;

    /// Rank 0 prints each text once.
    void warn_once(const std::string& text);

    /// Collective. Releases what holds on to MPI.
    void release() noexcept { file_access_ = {}; }

private:
    void resolve_options(const Options& given);
    [[nodiscard]] series::Draft::Start way_to_start(const std::filesystem::path& file) const;

    const comm::Communicator& comm_;
    Access access_;
    Options options_;
    std::optional<series::Catalog> catalog_;
    bool is_on_one_node_ = false;
    h5::Properties file_access_;  ///< For MPI-IO.
    std::shared_ptr<h5::HandleManager> handles_;
    std::set<std::string> warnings_;
};

}  // namespace cistern::collector

/// \file
/// Starting the file of an iteration, with the engine that may write there.
#pragma once

#include "base/sys/striping.hpp"
#include "hdf5/handle.hpp"
#include "read/open_files.hpp"
#include "write/collector/settings.hpp"
#include "write/engine/backend.hpp"
#include "write/engine/subfiles/groups.hpp"
#include "write/series/draft.hpp"

namespace cistern::collector {

/// An iteration's file while it is being written.
struct IterationFile {
    std::string reuse_survey;              ///< From `survey_reuse`.
    std::unique_ptr<series::Draft> draft;  ///< On rank 0.
    std::unique_ptr<engine::Backend> backend;
    Engine engine = Engine::automatic;
    bool has_contents = false;
    std::uint64_t least_contiguous_bytes = 0;  ///< As in `layout::ChunkNeeds`.
};

/// Holds what all of a collector's files need, and that is costly to set up.
class FileStarter {
public:
    /// Collective. `hints` are this rank's own, for MPI-IO.
    FileStarter(const comm::Communicator& comm, const Settings& settings,
                std::shared_ptr<reader::OpenFiles> handles, MPI_Info hints);

    /// Collective.
    [[nodiscard]] IterationFile start(std::uint64_t id, transport::Counters& counters);

private:
    [[nodiscard]] series::Draft::Start way_to_start(const std::filesystem::path& file) const;
    /// Collective. \throws IoError unless every node sees the file that rank 0 has made.
    void check_sharing(const std::filesystem::path& file);

    const comm::Communicator& comm_;
    const Settings& settings_;
    std::shared_ptr<reader::OpenFiles> handles_;
    layout::NodeMap nodes_;
    std::optional<engine::subfiles::Groups> groups_;  ///< With the option `subfiles`.
    bool has_checked_sharing_ = false;
    h5::Properties file_access_;  ///< For MPI-IO.
    sys::Striping striping_;
};

}  // namespace cistern::collector

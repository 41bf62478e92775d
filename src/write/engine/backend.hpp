/// \file
/// The one interface of the engines: the life of one file in which an iteration is written.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/engine/round.hpp"
#include "write/layout/node_map.hpp"
#include "write/series/draft.hpp"
#include "write/transport/counters.hpp"

#include <functional>

namespace cistern::format {
class Model;
}

namespace cistern::engine {

using transport::Counters;
using transport::Phase;
using transport::Stopwatch;

struct Setup {
    const comm::Communicator& comm;
    const layout::NodeMap& nodes;
    Counters& counters;
    std::filesystem::path path;
    const sys::File* file = nullptr;  ///< On rank 0, open for writing until the engine is done.
    std::uint64_t id = 0;
    std::uint64_t size_bytes = 0;  ///< Of the file, at the start.
    bool is_empty = true;          ///< The file has no contents yet.
    bool is_in_place = false;      ///< Readers see this very file.
    bool keeps_contents = false;   ///< If the file has the iteration, it is changed, not replaced.
    bool durable = false;
    bool seals = true;
    bool is_whole_before_seal = false;  ///< So that another rank can seal it, by reading it.
    series::Draft* draft = nullptr;     ///< On rank 0. It undoes what is not committed.
    /// On rank 0 and for a new file, if it is set: has the last word on the finished metadata.
    std::function<void(format::Model&)> amend = {};
};

/// Collective members, and the construction, throw the same error on all ranks. After one, only
/// the destructor may follow.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    /// Collective if `closes_collectively`.
    virtual ~Backend() = default;

    [[nodiscard]] virtual bool closes_collectively() const noexcept = 0;
    /// If not, any thread that may call MPI may call the members below.
    [[nodiscard]] virtual bool calls_hdf5() const noexcept = 0;

    /// Collective. What the iteration holds already.
    [[nodiscard]] virtual std::vector<ExistingObject> contents() = 0;

    /// Local. Takes a round, and allocates what it needs. The ranks agree that this has succeeded
    /// before they call `write`.
    virtual void prepare(Round round) = 0;

    /// Collective. With `deferrable_bytes`, writing may be left to `write_rest`: of the caller's
    /// bytes, and of that many in the engine's own copies.
    virtual void write(std::optional<std::uint64_t> deferrable_bytes) = 0;

    /// Collective. Sets the attributes, and makes the last call to HDF5.
    virtual void finish_metadata(Attributes attributes) = 0;

    /// Local, and free of HDF5 and MPI, so any thread may call it. Writes what was deferred, syncs
    /// if asked to, and closes this rank's descriptor.
    virtual void write_rest() = 0;

    /// Collective, and free of HDF5, after every rank's `write_rest`. Brings together what the
    /// ranks know for the seal. If the ranks cannot talk any more, `end_file` does without.
    virtual void gather_seal() = 0;

    /// Local, on rank 0, and last. Writes the seal and, in a file that had contents, the metadata.
    virtual void end_file() = 0;
};

}  // namespace cistern::engine

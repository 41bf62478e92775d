/// \file
/// Rank 0's part in the `direct` engine: it keeps the file's metadata in memory until the commit,
/// and says where raw data goes.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "hdf5/ending.hpp"
#include "write/engine/round.hpp"
#include "write/transport/shared_file.hpp"

namespace cistern::engine::direct {

using transport::Claim;
using transport::Grant;
using transport::Growth;

/// Every member is local. A round is `begin_round`, any number of calls of `locate`, `reserve` and
/// `ready_space`, and `end_round`. The round must live that long.
class Builder : public transport::ChunkAllocator {
public:
    /// What the iteration holds already, as `decode_survey` reads it.
    [[nodiscard]] virtual std::string survey() const = 0;

    /// Removes, creates and resizes. Returns for each update the address of its contiguous data.
    [[nodiscard]] virtual std::vector<std::uint64_t> begin_round(const Round& round) = 0;

    /// Where a chunk lies that an earlier round or commit wrote. Its bytes are in the file.
    /// \throws FormatError if they are damaged.
    [[nodiscard]] virtual std::optional<codec::ChunkLocation> locate(std::size_t update,
                                                                     std::uint64_t cell) = 0;

    virtual void end_round() = 0;

    /// Sets the attributes and the header, and finishes the metadata.
    virtual void finish_metadata(Attributes attributes) = 0;

    /// \name Neither calls libhdf5
    /// \{
    /// Writes what need not wait for the other ranks' bytes: all metadata of a new file.
    virtual void write_early() = 0;
    /// Writes the rest. In a new file, `own_ranges` are those that no other node has sealed.
    virtual void end_file(h5::Ending ending, std::vector<FileRange> own_ranges) = 0;
    /// \}
};

}  // namespace cistern::engine::direct

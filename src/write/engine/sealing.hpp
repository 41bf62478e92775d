/// \file
/// The part that all ranks have in sealing a file. Rank 0 then does the rest, in `h5::end_image`.
#pragma once

#include "hdf5/ending.hpp"
#include "write/transport/shared_file.hpp"

namespace cistern::engine {

/// Collective, after all writes. On rank 0, what all ranks have recorded.
[[nodiscard]] h5::Ending gather_records(transport::SharedFile& file);

/// Collective, after all writes to a new file. Each other node stores the table of its own stripes
/// there, so that no rank holds all digests. On rank 0, that node's records and those tables.
/// `own_ranges` gets the space of this rank's node, without the tables.
[[nodiscard]] h5::Ending store_tables_of_nodes(transport::SharedFile& file, bool durable,
                                               std::vector<FileRange>& own_ranges);

/// Collective. Seals a finished file that has no seal, of which each rank reads a share.
/// Only rank 0 needs `file`, which is open for writing.
void seal_by_reading(const comm::Communicator& comm, const std::filesystem::path& path,
                     const sys::File* file);

}  // namespace cistern::engine

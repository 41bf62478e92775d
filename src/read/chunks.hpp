/// \file
/// Reading a chunked dataset without HDF5 on the data path.
#pragma once

#include "hdf5/driver.hpp"
#include "read/dataset.hpp"
#include "read/memory.hpp"
#include "read/target.hpp"

namespace cistern::reader {

/// The chunk that a dataset's last read decoded, which the next one is likely to need too.
struct DecodedChunk {
    std::optional<Shape> origin;
    Scratch bytes;
};

/// Fills the target from the chunks that its box touches.
/// \throws FormatError, which names the chunk.
void read_chunks(const Dataset& dataset, const Target& target, DecodedChunk& decoded);

}  // namespace cistern::reader

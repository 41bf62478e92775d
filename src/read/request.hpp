/// \file
/// From what the caller asks of a dataset to the elements in its memory.
#pragma once

#include "read/source.hpp"

namespace cistern::reader {

/// Fills the target, by the dataset's route.
void transfer(OpenFile::Current& source, const Target& target);

/// Sizes and fills a vector with `box`, or with all of the dataset.
void read_vector(OpenFile::Current& source, const Box* box, const detail::Sink& sink);

void read_block(OpenFile::Current& source, const Block& block, const MutableBuffer& buffer);

}  // namespace cistern::reader

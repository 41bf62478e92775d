/// \file
/// From what the caller asks of a dataset to the elements in its memory.
#pragma once

#include "read/target.hpp"

namespace cistern::reader {

/// Fills the target, whatever the dataset's layout. \pre Its box has an element.
void transfer(const Dataset& dataset, const Target& target);

/// Sizes and fills a vector.
void read_vector(const Dataset& dataset, const Box& box, const detail::Sink& sink);

void read_block(const Dataset& dataset, const Block& block, const MutableBuffer& buffer);

/// As `Reader::read_value`.
[[nodiscard]] Value read_value(const Dataset& dataset, const Box& box);

/// Reads a box and all that it points to, whatever the type, and keeps nothing. Returns the size of
/// the longest string of variable length.
std::size_t examine(const Dataset& dataset, const Box& box);

}  // namespace cistern::reader

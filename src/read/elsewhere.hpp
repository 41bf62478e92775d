/// \file
/// Reading datasets whose elements are in other datasets or in raw files. What is missing there is
/// a `FormatError` that names it, where HDF5 would deliver fill values.
#pragma once

#include "read/source.hpp"

namespace cistern::reader {

/// Fills the target from the sources of a virtual dataset that its box meets.
void read_virtual(OpenFile::Current& open, const Target& target);

/// Checks that what holds `box` exists, before HDF5 reads it. Any other dataset passes.
void check_sources(OpenFile::Current& open, const Box& box);

/// Whether the dataset names a file by a relative path, `.` included.
[[nodiscard]] bool has_relative_sources(const Dataset& dataset);

/// Describes the source of one of a virtual dataset's mappings.
[[nodiscard]] DatasetInfo source_info(OpenFile::Current& open, const h5::Mapping& mapping);

/// The filters of a virtual dataset's first source; of any other dataset, its own.
[[nodiscard]] Pipeline source_pipeline(const Dataset& dataset, SourceFiles& files);

}  // namespace cistern::reader

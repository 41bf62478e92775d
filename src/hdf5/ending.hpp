/// \file
/// What Cistern adds to a file once HDF5's own structures are finished: its seal, and the list of
/// its free space. Both lie within the end that the superblock states. Nothing here calls libhdf5.
#pragma once

#include "hdf5/image.hpp"
#include "read/sections.hpp"

namespace cistern::h5 {

struct Ending {
    bool seals = true;
    /// All that has been written past the image. Without them, it is read back.
    std::optional<seal::Extents> records = {};
    /// From `close_edit`. Without it, the file gets no list.
    std::optional<FileRanges> free = {};
    /// Of a new file: the tops of the tables that other nodes have stored for their own stripes.
    seal::PageRefs other_tables = {};
    /// Whether no two of HDF5's structures share an extent, whichever iterations they belong to.
    bool keeps_structures_apart = true;
    std::size_t threads = 1;
};

/// Completes the image of a file that libhdf5 has closed, and returns the ranges that are free.
std::vector<FileRange> end_image(Image& image, Ending ending);

/// Lets `end_image` give a file its first seal, unless it has one. What fails the checks that the
/// file does have stays an error, and gets a warning. \pre Nothing has been written yet.
void prepare_first_seal(Image& image);
/// The same for a file without a seal that has been surveyed.
void prepare_first_seal(Image& image, const reader::Sections& sections);

}  // namespace cistern::h5

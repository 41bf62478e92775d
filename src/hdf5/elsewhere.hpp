/// \file
/// The two ways in which a dataset keeps its elements outside itself: the mappings of a virtual
/// dataset, and external raw files. HDF5 reads fill values where either has lost its data.
#pragma once

#include "hdf5/handle.hpp"

#include <cistern/shape.hpp>

#include <filesystem>
#include <optional>
#include <vector>

namespace cistern::h5 {

/// A part of a virtual dataset, and the dataset that fills it.
struct Mapping {
    std::string file;  ///< As stored; `.` for the same file.
    std::string dataset;
    Box target;  ///< Unless `is_plain`, only bounds on the elements that it fills.
    /// Whether one box fills another of as many elements, in C order.
    bool is_plain = false;
    std::optional<Box> source = {};  ///< Of a plain one; nothing for all of the source dataset.
};

/// In their order, from the creation properties of a virtual dataset of this `shape`. A mapping
/// whose names are a pattern gives one for each of its blocks.
[[nodiscard]] std::vector<Mapping> mappings_of(hid_t creation, const Shape& shape);

struct RawFile {
    std::filesystem::path name;  ///< As stored.
    std::filesystem::path path;  ///< As HDF5 opens it.
    std::uint64_t end;           ///< The size that it needs to hold its part.
};

/// The external files that hold a dataset's `bytes`.
[[nodiscard]] std::vector<RawFile> raw_files_of(hid_t dataset, std::uint64_t bytes);

}  // namespace cistern::h5

/// \file
/// Datasets whose one element refers to another dataset, or to a region of it.
#pragma once

#include "hdf5/unnamed.hpp"

#include <cistern/shape.hpp>

namespace cistern::h5 {

/// A lattice of a dataset's elements: element `i` is the dataset's `start + i * stride`.
struct Region {
    Dataset dataset;
    Shape shape;
    Shape start;
    Shape stride;
    bool is_null = false;  ///< The dataset has a null dataspace, so `shape` is `{0}`.
    bool is_part = false;  ///< A region reference has led here.

    /// The dataset's dataspace, in which a box of the lattice is selected.
    [[nodiscard]] Space select(const Box& box) const;
};

/// All of the dataset at `path` or, if that is a reference, what it refers to.
/// \throws NotFoundError; FormatError for a reference that leads nowhere; UnsupportedError for one
/// that leads in a circle, or to a region that is not a lattice.
[[nodiscard]] Region open_region(hid_t file, const std::string& path);

/// New datasets without a name, which refer to the region's whole dataset, or to the region.
[[nodiscard]] Unnamed make_object_reference(const Region& target);
[[nodiscard]] Unnamed make_region_reference(const Region& target);

}  // namespace cistern::h5

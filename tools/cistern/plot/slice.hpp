/// \file
/// The part of a dataset that a picture shows.
#pragma once

#include "mesh.hpp"

namespace cistern::program {

struct Slice {
    Box box;
    std::vector<std::size_t> axes;  ///< Those that are not fixed at one index.
};

/// Reads `10,:,32:64`, with NumPy's meaning. An empty `text` stands for the middle plane across
/// the last two axes that are longer than 1. \throws UsageError
[[nodiscard]] Slice parse_slice(const std::string& text, const Shape& shape, const Mesh& mesh);

/// In the notation that `parse_slice` reads.
[[nodiscard]] std::string slice_text(const Slice& slice, const Shape& shape);

}  // namespace cistern::program

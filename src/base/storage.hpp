/// \file
/// How a dataset is stored: its shape, its chunks and their filters.
#pragma once

#include <cistern/shape.hpp>

#include <vector>

namespace cistern {

struct Filter {
    int id = 0;            ///< As registered with The HDF Group.
    bool optional = true;  ///< A chunk may skip it.
    std::vector<unsigned> parameters;

    friend bool operator==(const Filter&, const Filter&) = default;
};

/// In the order of writing.
using Pipeline = std::vector<Filter>;

struct Storage {
    Shape shape;
    Shape chunk;  ///< Empty unless it is chunked.
    Pipeline pipeline;
    bool resizable = false;
    std::vector<std::byte> fill =
        {};  ///< The element that unwritten ones read as; empty for zeros.
    /// A scalar in its object header, under that header's checksum.
    bool is_compact = false;

    friend bool operator==(const Storage&, const Storage&) = default;
};

}  // namespace cistern

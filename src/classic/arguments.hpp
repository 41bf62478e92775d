/// \file
/// From the classic interface's arguments to the core's values. Checks throw `UsageError`.
#pragma once

#include "base/layout/local_block.hpp"

#include <splash/CollectionType.hpp>
#include <splash/Selection.hpp>

namespace cistern::classic {

using splash::CollectionType;
using splash::Dimensions;
using splash::Selection;

inline constexpr Dimensions origin(0, 0, 0);

/// A dataset or a group, as the caller names it.
struct Name {
    std::int32_t id;
    const char* text;
};

/// What the caller hands over to be written.
struct SelectedElements {
    const CollectionType& type;
    std::uint32_t ndims;
    Selection select;
    const void* buffer;
};

/// \name For messages, and for comparing the ranks' calls. They take any value.
/// \{
[[nodiscard]] std::string show(const char* text);
[[nodiscard]] std::string show(const Name& name);
[[nodiscard]] std::string show(const CollectionType& type);
[[nodiscard]] std::string show(std::uint32_t ndims, const Dimensions& size);
/// \}

/// Whether any of the three extents is 0.
[[nodiscard]] bool is_empty(const Dimensions& size);

/// The first `ndims` numbers, slowest first. `ndims` must be 1 to 3.
[[nodiscard]] Shape to_shape(const Dimensions& numbers, std::uint32_t ndims = DSP_DIM_MAX);

/// The same for the size of a block or a dataset, which has no elements if `is_empty(size)`.
[[nodiscard]] Shape to_extents(const Dimensions& size, std::uint32_t ndims);

/// The reverse, with `padding` on the missing axes. \throws FormatError for more than three.
[[nodiscard]] Dimensions to_dimensions(const Shape& shape, hsize_t padding = 1);

/// As in `/data/100`. The iteration must not be negative.
[[nodiscard]] std::string iteration_path(std::int32_t id);

/// As in `/data/100/fields/E`. The name must not be NULL, nor stand for the iteration itself.
[[nodiscard]] std::string object_path(const Name& name);

/// The bytes of an element in a buffer. The type must be valid.
[[nodiscard]] std::size_t element_bytes(const CollectionType& type);

/// Checks the selection against its buffer, and `block`, which has its shape, against the dataset.
[[nodiscard]] layout::LocalBlock resolve(const Block& block, const SelectedElements& elements);

}  // namespace cistern::classic

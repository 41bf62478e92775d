/// \file
/// Writing less than a whole array: a plane or a line, a coarser field, or its components apart.
#pragma once

#include <cistern/writer.hpp>

#include <string>
#include <vector>

namespace cistern {

/// Fixes one axis of a field at an index, which counts in the whole field.
struct Cut {
    std::size_t axis = 0;
    std::uint64_t index = 0;
};

/// Collective, with one block from every rank. Writes the part of a field that `cuts` select,
/// without their axes: one cut makes a plane of a 3-D field, and two make a line.
///
/// `data` and `block` are as for `Writer::write` of the whole field, ghost cells and all.
void write_slice(Writer& step, std::string_view name, const Payload& data, const Block& block,
                 const std::vector<Cut>& cuts, const DatasetOptions& options = {});

template <Data T>
void write_slice(Writer& step, std::string_view name, const T& data, const Block& block,
                 const std::vector<Cut>& cuts, const DatasetOptions& options = {}) {
    write_slice(step, name, borrow(data), block, cuts, options);
}

/// Collective, with one block from every rank. Writes the means of boxes of `factors` cells, as
/// `float` if the numbers are, and otherwise as `double`. Where a factor does not divide the
/// field, the last box is smaller. Boxes may span the blocks of several ranks.
///
/// Missing values are left out: those that `fill` marks, or an attribute `_FillValue` or
/// `missing_value` that `name` has been given before. A box without others gets the marker.
///
/// `data` and `block` are as for `Writer::write` of the whole field, which the blocks must cover.
void write_coarsened(Writer& step, std::string_view name, const Payload& data, const Block& block,
                     const Shape& factors, const DatasetOptions& options = {});

template <Data T>
void write_coarsened(Writer& step, std::string_view name, const T& data, const Block& block,
                     const Shape& factors, const DatasetOptions& options = {}) {
    write_coarsened(step, name, borrow(data), block, factors, options);
}

/// Where the index of the component stands in an array.
enum class Components : std::uint8_t {
    leading,   ///< `e[c][z][y][x]`: one component follows the other.
    trailing,  ///< `e[z][y][x][c]`: they are interleaved.
};

/// Local. Queues each component of an array as the dataset of its name, without a copy. `block`
/// describes one component, as if the array held no other.
void put_components(Writer& step, const std::vector<std::string>& names, const Payload& data,
                    Components order, const Block& block = joined(),
                    const DatasetOptions& options = {});

/// Collective. Borrows, calls `put_components`, and flushes.
template <Data T>
void write_components(Writer& step, const std::vector<std::string>& names, const T& data,
                      Components order, const Block& block = joined(),
                      const DatasetOptions& options = {}) {
    put_components(step, names, borrow(data), order, block, options);
    step.flush();
}

}  // namespace cistern

/// \file
/// Elements in the types that every program for netCDF reads.
#pragma once

#include <cistern/data.hpp>

#include <span>

namespace cistern::program::netcdf {

/// A part of an element that becomes a variable or an attribute of its own: a number, a truth
/// value, a text, or an array of one of those.
struct Part {
    Field field;    ///< Named as in `.x`; without a name if it is the whole element.
    Type stored;    ///< One of its numbers or texts.
    Type written;   ///< The same in the file. A truth value is an `int8` there.
    Shape extents;  ///< Of the array; otherwise empty.

    /// Of one element, in the file.
    [[nodiscard]] std::size_t bytes() const { return extents.elements() * written.size(); }

    /// This part of each of the `elements`, as it is written. That is `elements` itself if it needs
    /// no change, and else lies in `buffer`.
    [[nodiscard]] std::span<const std::byte> of(std::span<const std::byte> elements,
                                                const Type& type,
                                                std::vector<std::byte>& buffer) const;
};

/// A struct has one for each member, and a complex number has `.r` and `.i`.
[[nodiscard]] std::vector<Part> parts_of(const Type& type);

}  // namespace cistern::program::netcdf

/// \file
/// The words on a picture, and the name of its file.
#pragma once

#include "plot/figure.hpp"
#include "plot/source.hpp"

namespace cistern::program {

/// As in `x (m)`. The unit may be empty.
[[nodiscard]] std::string with_unit(const std::string& name, const std::string& unit);

/// The name of the values, with their unit.
[[nodiscard]] std::string value_label(const Source& source);

/// Unless the picture `has_coordinates` along the axis, it shows indices.
[[nodiscard]] std::string axis_label(const Source& source, std::size_t axis, bool has_coordinates);

/// The file and the iteration.
[[nodiscard]] std::string subtitle_of(const Snapshot& snapshot);

/// A title and a subtitle.
[[nodiscard]] Labels labels_of(const Source& source);

/// The user's choice, or one after `name`. \throws UsageError if it is not that of a PNG file.
[[nodiscard]] std::string output_of(const Plot& command, const Snapshot& snapshot,
                                    const std::string& name);

}  // namespace cistern::program

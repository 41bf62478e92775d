/// \file
/// The part of a dataset that a picture shows.
#pragma once

#include "commands.hpp"

#include <cistern/shape.hpp>

namespace cistern::program {

struct Slice {
    Box box;
    std::vector<std::size_t> axes;  ///< Those that are not fixed at one index.
};

/// Reads `10,:,32:64`, with NumPy's meaning. An empty `text` stands for the middle plane across
/// the last two axes that are longer than 1. \throws UsageError
[[nodiscard]] Slice parse_slice(const std::string& text, const Shape& shape);

[[nodiscard]] inline bool wants_line(const Plot& command) {
    return command.line || !command.against.empty();
}

/// Nothing unless `text` is a plain number from 0.
[[nodiscard]] std::optional<std::uint64_t> column_number(std::string_view text);

/// The slice that the user has asked for. A line runs by default through the middle, along the
/// last axis that is longer than 1. Drawn against one of two columns, it is the other column.
/// The axis `outside` does not run through space, and is by default fixed at its first index.
/// \throws UsageError
[[nodiscard]] Slice choose_slice(const Plot& command, const Shape& shape,
                                 std::optional<std::size_t> outside);

/// In the notation that `parse_slice` reads.
[[nodiscard]] std::string slice_text(const Slice& slice, const Shape& shape);

}  // namespace cistern::program

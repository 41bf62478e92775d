#include "plot/slice.hpp"

#include "pieces.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <charconv>

namespace cistern::program {
namespace {

/// Of the axis `outside`, it takes the first index.
Slice middle(const Shape& shape, std::size_t axes, std::optional<std::size_t> outside = {}) {
    Slice slice{whole(shape), {}};
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        if (slice.axes.size() < axes && shape[axis] > 1 && axis != outside) {
            slice.axes.insert(slice.axes.begin(), axis);
        } else {
            slice.box.offset[axis] = axis == outside ? 0 : shape[axis] / 2;
            slice.box.shape[axis] = 1;
        }
    }
    return slice;
}

/// Negative numbers count from the end. Nothing unless the result is from 0 to `extent`.
std::optional<std::uint64_t> parse_index(std::string_view text, std::uint64_t extent) {
    std::int64_t index = 0;
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), index);
    const std::uint64_t place = static_cast<std::uint64_t>(index) + (index < 0 ? extent : 0);
    const bool valid = parsed.ec == std::errc() && parsed.ptr == end && place <= extent;
    return valid ? std::optional(place) : std::nullopt;
}

void parse_axis(std::string_view text, std::size_t axis, Slice& slice) {
    const std::uint64_t extent = slice.box.shape[axis];
    const std::size_t colon = text.find(':');
    const auto first = colon == 0 ? 0 : parse_index(text.substr(0, colon), extent);
    std::optional<std::uint64_t> end = first.value_or(0) + 1;
    if (colon != std::string_view::npos) {
        end = colon + 1 == text.size() ? extent : parse_index(text.substr(colon + 1), extent);
        slice.axes.push_back(axis);
    }
    if (!first || !end || *first >= *end || *end > extent) {
        throw UsageError("--slice: expected an index or a range within the " +
                         std::to_string(extent) + " elements of axis " + std::to_string(axis) +
                         ", received " + in_quotes(text));
    }
    slice.box.offset[axis] = *first;
    slice.box.shape[axis] = *end - *first;
}

}  // namespace

Slice parse_slice(const std::string& text, const Shape& shape) {
    if (text.empty()) {
        return middle(shape, 2);
    }
    std::vector<std::string> parts(1);
    for (const char letter : text) {
        if (letter == ',') {
            parts.emplace_back();
        } else if (letter != ' ' && letter != '[' && letter != ']') {
            parts.back() += letter;
        }
    }
    if (parts.size() != shape.size()) {
        throw UsageError("--slice: expected an entry for each axis of " + to_string(shape) +
                         ", received " + in_quotes(text));
    }
    Slice slice{whole(shape), {}};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        parse_axis(parts[axis], axis, slice);
    }
    if (slice.axes.size() > 2) {
        throw UsageError("--slice: a picture has at most two axes; give an index for the others");
    }
    return slice;
}

std::optional<std::uint64_t> column_number(std::string_view text) {
    return text.starts_with('-') ? std::nullopt : parse_index(text, INT64_MAX);
}

Slice choose_slice(const Plot& command, const Shape& shape, std::optional<std::size_t> outside) {
    if (!command.slice.empty()) {
        return parse_slice(command.slice, shape);
    }
    if (const auto column = column_number(command.against); column && shape.size() == 2) {
        if (shape[1] != 2) {
            throw UsageError("say which of the " + counted(shape[1], "column") +
                             " to draw, as in --slice :,1");
        }
        return parse_slice(*column == 0 ? ":,1" : ":,0", shape);
    }
    return shape.size() == 1 ? Slice{whole(shape), {0}}
                             : middle(shape, wants_line(command) ? 1 : 2, outside);
}

std::string slice_text(const Slice& slice, const Shape& shape) {
    std::string text;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::uint64_t first = slice.box.offset[axis];
        const std::uint64_t count = slice.box.shape[axis];
        text += axis == 0 ? "" : ", ";
        if (std::ranges::find(slice.axes, axis) == slice.axes.end()) {
            text += std::to_string(first);
        } else if (count == shape[axis]) {
            text += ':';
        } else {
            text += std::to_string(first) + ':' + std::to_string(first + count);
        }
    }
    return text;
}

}  // namespace cistern::program

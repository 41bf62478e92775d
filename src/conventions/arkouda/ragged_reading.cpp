#include "base/limits.hpp"
#include "conventions/arkouda/groups.hpp"

#include <cistern/ragged.hpp>

namespace cistern {
namespace {

using namespace conventions;

using Starts = std::vector<std::uint64_t>;

std::uint64_t length(std::string_view name, const Shape& shape) {
    if (shape.size() != 1) {
        throw UnsupportedError(
            concat("read ", quote(name), ": expected one axis, received ", shape));
    }
    return shape[0];
}

std::uint64_t dataset_length(const Reader& reader, std::string_view name) {
    return length(name, reader.info(name).shape);
}

bool is_strings_group(const Reader& reader, std::string_view name) {
    return reader.contains(child(name, "values"));
}

/// The starts of a group's strings and their common end, for a group without `segments`.
Starts scan_strings(const Reader& reader, std::string_view name) {
    const std::string values = child(name, "values");
    const std::uint64_t size = dataset_length(reader, values);
    Starts starts{0};
    for (std::uint64_t next = 0; next < size;) {
        const Box slab{{next}, {std::min<std::uint64_t>(size - next, 16 * MiB)}};
        for (const std::uint8_t byte : reader.read<std::uint8_t>(values, slab)) {
            ++next;
            if (byte == 0) {
                starts.push_back(next);
            }
        }
    }
    if (starts.back() != size) {
        throw FormatError(concat("read ", quote(name), ": the last string has no zero byte"));
    }
    return starts;
}

/// Of a dataset, an array of big integers or a group of strings.
std::uint64_t element_count(const Reader& reader, std::string_view name) {
    if (reader.contains(child(name, "Limb_0"))) {
        return length(name, bigint_shape(reader, name));
    }
    if (!is_strings_group(reader, name)) {
        return dataset_length(reader, name);
    }
    const std::string segments = child(name, "segments");
    return reader.contains(segments) ? dataset_length(reader, segments)
                                     : scan_strings(reader, name).size() - 1;
}

/// The starts of some rows of the group `name`, and the end of the last.
Starts read_bounds(const Reader& reader, std::string_view name, const Box& rows) {
    const std::string segments = child(name, "segments");
    const std::uint64_t row_count = dataset_length(reader, segments);
    const std::uint64_t value_count = element_count(reader, child(name, "values"));
    check_box(name, rows, {row_count});

    const std::uint64_t stored = std::min(rows.shape[0] + 1, row_count - rows.offset[0]);
    const auto starts = reader.read<std::int64_t>(segments, {rows.offset, {stored}});
    Starts bounds(starts.begin(), starts.end());  // A negative start becomes one beyond the end.
    bounds.resize(rows.shape[0] + 1, value_count);
    if (!std::ranges::is_sorted(bounds) || bounds.back() > value_count) {
        throw FormatError(concat("read ", quote(name), ": the segments do not ascend within the ",
                                 value_count, " values"));
    }
    return bounds;
}

Starts string_bounds(const Reader& reader, std::string_view name, const Box& range) {
    if (reader.contains(child(name, "segments"))) {
        return read_bounds(reader, name, range);
    }
    const Starts starts = scan_strings(reader, name);
    check_box(name, range, {starts.size() - 1});
    const auto wanted = std::span(starts).subspan(range.offset[0], range.shape[0] + 1);
    return {wanted.begin(), wanted.end()};
}

Box between(const Starts& bounds) { return {{bounds.front()}, {bounds.back() - bounds.front()}}; }

}  // namespace

std::vector<std::string> read_strings(const Reader& reader, std::string_view name,
                                      const Box& range) {
    if (!is_strings_group(reader, name)) {
        return reader.read<std::string>(name, range);
    }
    expect_group(reader, name, ObjectType::strings, "values");
    const Starts bounds = string_bounds(reader, name, range);
    const auto bytes = reader.read<std::uint8_t>(child(name, "values"), between(bounds));
    std::vector<std::string> strings;
    strings.reserve(bounds.size() - 1);
    for (std::size_t index = 0; index + 1 < bounds.size(); ++index) {
        const auto text = std::span(bytes).subspan(bounds[index] - bounds.front(),
                                                   bounds[index + 1] - bounds[index]);
        if (text.empty() || text.back() != 0) {
            throw FormatError(concat("read ", quote(name), ": string ", range.offset[0] + index,
                                     " has no zero byte"));
        }
        strings.emplace_back(text.begin(), text.end() - 1);
    }
    return strings;
}

std::vector<std::string> read_strings(const Reader& reader, std::string_view name) {
    return is_strings_group(reader, name)
               ? read_strings(reader, name, {{0}, {element_count(reader, name)}})
               : reader.read<std::string>(name);
}

std::uint64_t ragged_rows(const Reader& reader, std::string_view name) {
    expect_group(reader, name, ObjectType::ragged, "segments");
    return dataset_length(reader, child(name, "segments"));
}

detail::Rows detail::read_segments(const Reader& reader, std::string_view name, const Box& rows) {
    expect_group(reader, name, ObjectType::ragged, "segments");
    Starts segments = read_bounds(reader, name, rows);
    const Box values = between(segments);
    segments.pop_back();
    for (std::uint64_t& start : segments) {
        start -= values.offset[0];
    }
    return {std::move(segments), child(name, "values"), values};
}

}  // namespace cistern

/// \file
/// What the conventions share: checks that fail on all ranks, and questions to a `Reader`.
#pragma once

#include "base/failure.hpp"
#include "base/message.hpp"

#include <cistern/reader.hpp>
#include <cistern/writer.hpp>

namespace cistern::conventions {

[[nodiscard]] inline std::string child(std::string_view group, std::string_view name) {
    return std::string(group).append("/").append(name);
}

/// Runs local work on the object `name`. What it throws is raised by the next round, on all ranks.
template <class Work>
void checked(Writer& writer, std::string_view name, Work&& work) {
    Outcome outcome;
    attempt(outcome, std::forward<Work>(work));
    if (outcome) {
        writer.reject(concat("write ", quote(name), ": ", outcome->message));
    }
}

/// Collective. Tallies `value`, and has the next round start without the group `path`, so that no
/// member or attribute of an earlier one stays.
[[nodiscard]] inline Tally tally_and_clear(Writer& writer, std::string_view path,
                                           std::uint64_t value) {
    const Tally tally = writer.tally(path, value);
    writer.remove_if_present(path);
    return tally;
}

[[nodiscard]] inline bool has_attribute(const Reader& reader, std::string_view path,
                                        std::string_view name) {
    return std::ranges::binary_search(reader.attributes(path), name);
}

template <class T>
[[nodiscard]] T attribute_or(const Reader& reader, std::string_view path, std::string_view name,
                             const T& fallback) {
    return has_attribute(reader, path, name) ? reader.attribute<T>(path, name) : fallback;
}

/// \throws UsageError unless `box` lies within the object `name`, of this shape.
inline void check_box(std::string_view name, const Box& box, const Shape& shape) {
    box.offset.validate("the box's offset");
    box.shape.validate("the box's shape");
    bool inside = box.offset.size() == shape.size() && box.shape.size() == shape.size();
    for (std::size_t axis = 0; inside && axis < shape.size(); ++axis) {
        inside =
            box.offset[axis] <= shape[axis] && box.shape[axis] <= shape[axis] - box.offset[axis];
    }
    if (!inside) {
        throw UsageError(
            concat("read ", quote(name), ": expected a box within ", shape, ", received ", box));
    }
}

}  // namespace cistern::conventions

/// \file
/// Slices and components: parts of an array, with their values as they are.

#include <cistern/views.hpp>

#include "base/layout/buffer.hpp"
#include "base/message.hpp"
#include "write/views/derived.hpp"

namespace cistern {
namespace {

using views::Derived;
using views::SpreadField;

/// The part of a field that the cuts select, with an extent of 1 along their axes.
Box selection(const Shape& shape, const std::vector<Cut>& cuts) {
    if (cuts.size() >= shape.size()) {
        throw UsageError(concat("expected fewer cuts than the field ", shape, " has axes"));
    }
    Box box{Shape::filled(shape.size(), 0), shape};
    for (const auto& [axis, index] : cuts) {
        if (axis >= shape.size() || index >= shape[axis]) {
            throw UsageError(concat("expected a cut within the field ", shape, ", received index ",
                                    index, " on axis ", axis));
        }
        if (std::ranges::count(cuts, axis, &Cut::axis) > 1) {
            throw UsageError(concat("expected one cut on axis ", axis, ", received several"));
        }
        box.offset[axis] = index;
        box.shape[axis] = 1;
    }
    return box;
}

Shape without_cut_axes(const Shape& shape, const std::vector<Cut>& cuts) {
    std::vector<std::uint64_t> extents;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (std::ranges::count(cuts, axis, &Cut::axis) == 0) {
            extents.push_back(shape[axis]);
        }
    }
    return extents;
}

Derived slice(const SpreadField& field, const Buffer& data, const std::vector<Cut>& cuts) {
    const Shape zeros = Shape::filled(field.shape.size(), 0);
    const Box part = layout::intersect(selection(field.shape, cuts), field.own_box())
                         .value_or(Box{zeros, zeros});
    std::vector<std::byte> bytes(part.shape.elements() * data.type.size());
    if (!bytes.empty()) {
        layout::copy(data.data, field.memory.part(part, field.own_box().offset), bytes.data(),
                     layout::View::dense(part.shape, data.type.size()));
    }
    return {detail::own(data.type, std::move(bytes)),
            placed(without_cut_axes(field.shape, cuts), without_cut_axes(part.offset, cuts),
                   without_cut_axes(part.shape, cuts))};
}

/// Replaces `data` by a copy if the components are no axis of it, and no strides can tell them
/// apart.
std::vector<Buffer> components_of(Payload& data, std::size_t number, Components order) {
    const bool is_leading = order == Components::leading;
    const std::size_t count = data.buffer.count / number;
    std::vector<BufferAxis> axes = data.buffer.axes;
    if (axes.empty() || (is_leading ? axes.front() : axes.back()).count != number) {
        const Shape shape = is_leading ? Shape{number, count} : Shape{count, number};
        data = layout::viewable_as(std::move(data), shape);
        const Shape strides = layout::Elements(data.buffer).view_as(shape).value().stride_bytes;
        axes = {{shape[0], static_cast<std::int64_t>(strides[0])},
                {shape[1], static_cast<std::int64_t>(strides[1])}};
    }
    const auto which = is_leading ? axes.begin() : axes.end() - 1;
    const std::int64_t step_bytes = which->stride_bytes;
    axes.erase(which);
    std::vector<Buffer> components(number, {data.buffer.type, data.buffer.data, count, 0, axes});
    for (std::size_t index = 0; data.buffer.data != nullptr && count > 0 && index < number;
         ++index) {
        components[index].data += static_cast<std::int64_t>(index) * step_bytes;
    }
    return components;
}

}  // namespace

void write_slice(Writer& step, std::string_view name, const Payload& data, const Block& block,
                 const std::vector<Cut>& cuts, const DatasetOptions& options) {
    std::string call = "write_slice";
    for (const auto& [axis, index] : cuts) {
        call += concat(" {", axis, ", ", index, '}');
    }
    views::write_derived(step, name, call, data, block, options,
                         [&](const SpreadField& field) { return slice(field, data.buffer, cuts); });
}

void put_components(Writer& step, const std::vector<std::string>& names, const Payload& data,
                    Components order, const Block& block, const DatasetOptions& options) {
    const Buffer& whole = data.buffer;
    if (names.empty() || whole.count % names.size() != 0) {
        step.reject(concat("put_components: expected equally many elements for each of ",
                           names.size(), " names, received ", whole.count, " in all"));
        return;
    }
    Payload source = data;
    std::vector<Buffer> components;
    try {
        components = components_of(source, names.size(), order);
    } catch (const UsageError& error) {
        step.reject(concat("put_components: ", error.what()));
        return;
    }
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (std::ranges::count(names, names[index]) > 1) {
            step.reject(
                concat("put_components: the name ", quote(names[index]), " is given twice"));
        }
        step.put(names[index], Payload{components[index], source.owner, data.error}, block,
                 options);
    }
}

}  // namespace cistern

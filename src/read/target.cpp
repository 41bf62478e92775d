#include "read/target.hpp"

#include "base/limits.hpp"
#include "read/no_traps.hpp"
#include "read/rows.hpp"
#include "read/stream.hpp"

namespace cistern::reader {

using layout::View;

Converter Delivery::converter_for(const Dataset& dataset) const {
    if (form == Form::examined) {
        return make_examiner(dataset.file(), dataset.stored_type(), *longest_text);
    }
    if (form == Form::stored || (dataset.is_native() && wanted == dataset.type())) {
        return {};
    }
    return make_converter(dataset.file(), dataset.stored_type(), wanted);
}

Target::Target(Box box, std::byte* base, View view, Delivery delivery, Converter convert)
    : box_(std::move(box)),
      base_(base),
      view_(std::move(view)),
      delivery_(std::move(delivery)),
      convert_(std::move(convert)),
      exceeds_cache_(box_.shape.elements() * view_.element_bytes >= 16 * MiB) {
    if (is_flattened() && view_.is_dense()) {
        view_.shape = box_.shape;
        view_.stride_bytes = {view_.element_bytes};
    }
}

Target Target::with(Converter convert) const {
    Target target = *this;
    target.convert_ = std::move(convert);
    return target;
}

std::optional<View> Target::verbatim(const Box& part) const {
    if (convert_ || is_flattened()) {
        return std::nullopt;
    }
    return view_.part(part, box_.offset);
}

void Target::put(const Box& part, const std::byte* stored, const View& view) const {
    if (!is_flattened()) {
        transfer(stored, view, view_.part(part, box_.offset));
        return;
    }
    const std::uint64_t step_bytes = view.stride_bytes[0];
    stored += view.start_bytes;
    for (const Box& piece :
         layout::boxes_of_range(view_.shape, part.offset[0] - box_.offset[0], part.shape[0])) {
        View from = View::dense(piece.shape, step_bytes);
        from.element_bytes = view.element_bytes;
        transfer(stored, from, view_.part(piece));
        stored += piece.shape.elements() * step_bytes;
    }
}

void Target::fill(const Box& part, std::span<const std::byte> element) const {
    put(part, element.data(), {element.size(), 0, part.shape, Shape::filled(part.shape.size(), 0)});
}

std::optional<Target> Target::moved(const Box& part, const Box& to, const Box& from) const {
    if (is_flattened()) {
        return std::nullopt;
    }
    const View place = view_.part(part, box_.offset);
    const std::size_t axes = from.shape.size();
    Target target = *this;
    target.box_ = {from.offset, Shape::filled(axes, 1)};
    target.view_ = {
        place.element_bytes, place.start_bytes, {}, Shape::filled(axes, place.element_bytes)};
    std::size_t own = 0;  // The axis of `to` that goes with `axis` of `from`.
    for (std::size_t axis = 0; axis < axes; ++axis) {
        if (from.shape[axis] == 1) {
            continue;
        }
        while (own < to.shape.size() && to.shape[own] == 1) {
            ++own;
        }
        if (own == to.shape.size() || to.shape[own] != from.shape[axis]) {
            return std::nullopt;
        }
        target.box_.offset[axis] += part.offset[own] - to.offset[own];
        target.box_.shape[axis] = part.shape[own];
        target.view_.stride_bytes[axis] = place.stride_bytes[own++];
    }
    target.view_.shape = target.box_.shape;
    return target;
}

void Target::transfer(const std::byte* stored, const View& from, const View& to) const {
    if (!convert_) {
        (exceeds_cache_ ? stream : layout::copy)(stored, from, base_, to);
        return;
    }
    const NoTraps no_traps;
    const Rows rows(from, to);
    const Rows::Axis& row = rows.row();
    // A converter only goes forwards, so a row that runs backwards is done element by element.
    const std::uint64_t length = static_cast<std::int64_t>(row.to_stride_bytes) < 0 ? 1 : row.count;
    rows.for_each([&](std::uint64_t from_bytes, std::uint64_t to_bytes) {
        for (std::uint64_t first = 0; first < row.count; first += length) {
            convert_({stored + from_bytes + first * row.from_stride_bytes, row.from_stride_bytes,
                      layout::at(base_, to_bytes + first * row.to_stride_bytes),
                      row.to_stride_bytes, length});
        }
    });
}

}  // namespace cistern::reader

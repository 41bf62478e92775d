#include "read/virtual.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/message.hpp"
#include "format/decode/native_type.hpp"
#include "read/mappings.hpp"
#include "read/memory.hpp"
#include "read/request.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

using layout::View;

/// \pre They meet.
Box part_of(const Mapping& mapping, const Box& box) {
    return layout::intersect(mapping.target.bounds(), box).value_or(Box());
}

/// Whether every element of `box` has a source.
bool is_covered(const Dataset& dataset, const std::vector<const Mapping*>& mappings,
                const Box& box) {
    const auto is_box = [](const Mapping* mapping) { return mapping->target.is_box(); };
    if (dataset.mappings().are_disjoint() && std::ranges::all_of(mappings, is_box)) {
        std::uint64_t mapped = 0;
        for (const Mapping* mapping : mappings) {
            mapped += part_of(*mapping, box).shape.elements();
        }
        return mapped == box.shape.elements();
    }
    check_memory(box.shape.elements(), 1);
    std::vector<bool> is_mapped(box.shape.elements());
    const View numbers = View::dense(box.shape, 1);
    for (const Mapping* mapping : mappings) {
        mapping->target.for_each_run(box, [&](const Box& run, std::uint64_t /*number*/) {
            const auto first =
                static_cast<std::ptrdiff_t>(numbers.part(run, box.offset).start_bytes);
            std::fill_n(is_mapped.begin() + first, run.shape.elements(), true);
        });
    }
    return std::ranges::count(is_mapped, false) == 0;
}

bool is_real_or_integer(const Type& type) {
    return type.kind() == Type::Kind::signed_integer ||
           type.kind() == Type::Kind::unsigned_integer || type.kind() == Type::Kind::floating_point;
}

/// The type in memory that has the dataset's stored bytes.
Type stored_form(const Dataset& dataset) {
    const Type& type = dataset.type();
    if (decode::is_stored_natively(dataset.stored_type(), type)) {
        return type;
    }
    if (is_swapped(dataset.stored_type(), type)) {
        return Type::swapped(type);
    }
    throw UnsupportedError(concat("its elements cannot be copied as the virtual dataset's ", type));
}

/// For a source whose bytes do not mean what they would in the virtual dataset.
Converter converter_from(const Dataset& source, const Dataset& dataset, Delivery delivery) {
    if (delivery.form == Delivery::Form::stored) {
        delivery = {Delivery::Form::converted, stored_form(dataset)};
    }
    if (delivery.form == Delivery::Form::examined || !is_real_or_integer(source.type()) ||
        !is_real_or_integer(dataset.type()) || source.type() == dataset.type()) {
        return delivery.converter_for(source);
    }
    // The values are those of the virtual dataset's own type, as libhdf5 makes them.
    const Type& own = dataset.type();
    const Type& widest = type_of<long double>();
    const Wanted& wanted = delivery.wanted;
    return chain(
        make_converter(source.file(), source.stored_type(), widest), widest.size(),
        chain(clipping_converter(own), own.size(),
              number_converter(
                  own, wanted->kind() == Type::Kind::enumeration ? wanted->element() : *wanted)));
}

/// The stored elements of a source, a slab at a time. Asked in C order, it reads each slab once.
class SourceSlabs {
public:
    SourceSlabs(const Dataset& source, const Box& bounds)
        : source_(source),
          bounds_(bounds),
          grid_(bounds.shape, layout::slab_shape(bounds.shape, 1 * MiB / source.element_bytes())) {}

    /// The first bytes of a run, which this cuts at the end of their slab.
    const std::byte* find(Selection::Run& run) {
        Shape within = run.start;
        std::ranges::transform(within, bounds_.offset, within.begin(), std::minus());
        if (const std::uint64_t number = grid_.number_of(within); number != number_) {
            slab_ = grid_.box(number);
            std::ranges::transform(slab_.offset, bounds_.offset, slab_.offset.begin(), std::plus());
            view_ = View::dense(slab_.shape, source_.element_bytes());
            bytes_ = scratch_.get(view_.span_bytes()).data();
            transfer(source_, {slab_, bytes_, view_});
            number_ = number;
        }
        const std::byte* first = bytes_;
        for (std::size_t axis = 0; axis < within.size(); ++axis) {
            const std::uint64_t place = run.start[axis] - slab_.offset[axis];
            first += place * view_.stride_bytes[axis];
            if (axis + 1 == within.size()) {
                run.length = std::min(run.length, slab_.shape[axis] - place);
            }
        }
        return first;
    }

private:
    const Dataset& source_;
    const Box& bounds_;
    layout::ChunkGrid grid_;
    std::optional<std::uint64_t> number_;
    Box slab_;
    View view_;
    Scratch scratch_;
    std::byte* bytes_ = nullptr;
};

/// For any two selections: pairs their elements run by run.
void read_runs(const Dataset& source, const Selection& from, const Selection& to,
               const Target& target) {
    SourceSlabs slabs(source, from.bounds());
    const std::size_t axes = target.box().shape.size();
    View view{source.element_bytes(), 0, {}, Shape::filled(axes, source.element_bytes())};
    to.for_each_run(target.box(), [&](Box piece, std::uint64_t number) {
        for (std::uint64_t left = piece.shape.elements(); left > 0;) {
            Selection::Run run = from.run_from(number);
            const std::byte* const bytes = slabs.find(run);
            const std::uint64_t count = std::min(left, run.length);
            if (axes > 0) {
                piece.shape[axes - 1] = count;
            }
            view.shape = piece.shape;
            target.put(piece, bytes, view);
            if (axes > 0) {
                piece.offset[axes - 1] += count;
            }
            number += count;
            left -= count;
        }
    });
}

void read_mapping(const Mapping& mapping, const Dataset& source, const Target& target) {
    const Selection from = mapping.selection_in(source);
    const Selection& to = mapping.target;
    const std::optional<Target> moved =
        from.is_box() && to.is_box()
            ? target.moved(part_of(mapping, target.box()), to.bounds(), from.bounds())
            : std::nullopt;
    if (moved) {
        transfer(source, *moved);
    } else {
        read_runs(source, from, to, target);
    }
}

/// Whether any element of the mapping lies in `box`, and not only its bounds.
bool is_needed(const Mapping& mapping, const Box& box) {
    bool has_run = mapping.target.is_box();
    if (!has_run) {
        mapping.target.for_each_run(box, [&](const Box&, std::uint64_t) { has_run = true; });
    }
    return has_run;
}

}  // namespace

void read_virtual(const Dataset& dataset, const Target& target) {
    std::vector<const Mapping*> mappings = dataset.mappings().meeting(target.box());
    std::erase_if(mappings, [&](const Mapping* each) { return !is_needed(*each, target.box()); });
    if (!is_covered(dataset, mappings, target.box())) {
        target.fill(target.box(), dataset.fill_value());
    }
    for (const Mapping* mapping : mappings) {
        with_source(dataset.file(), *mapping, [&](const Dataset& source) {
            if (are_alike(source.stored_type(), dataset.stored_type()) &&
                (&source.file() == &dataset.file() || !points_to_heap(source.stored_type()))) {
                read_mapping(*mapping, source, target);
            } else {
                read_mapping(*mapping, source,
                             target.with(converter_from(source, dataset, target.delivery())));
            }
        });
    }
}

}  // namespace cistern::reader

#include "read/request.hpp"

#include "base/layout/local_block.hpp"
#include "base/message.hpp"
#include "read/elsewhere.hpp"
#include "read/extent.hpp"
#include "read/through_hdf5.hpp"

namespace cistern::reader {
namespace {

using layout::Placement;
using layout::View;

Box all_of(const Shape& shape) { return {Shape::filled(shape.size(), 0), shape}; }

/// Empty if the stored bytes are what is wanted.
Converter converter_for(const Dataset& dataset, const Wanted& wanted) {
    if (dataset.is_native() && wanted == dataset.type()) {
        return {};
    }
    return make_converter(dataset.stored_type(), wanted);
}

layout::LocalBlock resolve(const Block& block, const Shape& shape, const MutableBuffer& buffer) {
    const detail::BlockSpec& spec = block.spec();
    if (spec.placement == Placement::tiled) {
        throw UsageError(
            "expected a placed block, received a tiled one: a read is local, so it "
            "cannot learn the other ranks' shapes");
    }
    if (!spec.has_shape && !spec.has_buffer) {
        return resolve(placed(shape, all_of(shape).offset, shape), shape, buffer);
    }
    layout::LocalBlock local = layout::resolve(block, buffer);
    const Shape& stated = spec.placement == Placement::placed ? local.frame : local.box.shape;
    if (stated != shape) {
        throw MismatchError(
            concat("the dataset's shape is ", shape, ", but the block states ", stated));
    }
    return local;
}

}  // namespace

void transfer(OpenFile::Current& source, const Target& target) {
    const Dataset& dataset = source.dataset;
    if (dataset.route() == Dataset::Route::contiguous) {
        View stored = View::dense(dataset.shape(), dataset.element_bytes()).part(target.box());
        stored.start_bytes += dataset.address();
        Scratch slab;
        read_extent(dataset.file(), stored, target.box(), target, slab);
    } else if (dataset.route() == Dataset::Route::chunks) {
        read_chunks(dataset, target, source.decoded);
    } else if (dataset.route() == Dataset::Route::mappings) {
        read_virtual(source, target);
    } else {
        check_sources(source, target.box());
        read_through_hdf5(dataset, target);
    }
}

void read_vector(OpenFile::Current& source, const Box* box, const detail::Sink& sink) {
    const Dataset& dataset = source.dataset;
    Box wanted = box != nullptr ? *box : all_of(dataset.shape());
    wanted.offset.validate("the box's offset");
    wanted.shape.validate("the box's shape");
    if (!layout::fits(wanted, dataset.shape())) {
        throw UsageError(concat("the box is out of bounds: expected one within ", dataset.shape(),
                                ", received ", wanted));
    }
    Converter convert = converter_for(dataset, sink.type);
    const std::uint64_t count = wanted.shape.elements();
    const std::size_t element_bytes = size_of(sink.type);
    check_memory(count, element_bytes + (sink.type ? 0 : dataset.element_bytes()));
    auto* const base = static_cast<std::byte*>(sink.resize(count));
    if (count > 0) {
        View view = View::dense(wanted.shape, element_bytes);
        transfer(source, {std::move(wanted), base, std::move(view), std::move(convert)});
    }
}

void read_block(OpenFile::Current& source, const Block& block, const MutableBuffer& buffer) {
    layout::LocalBlock local = resolve(block, source.dataset.shape(), buffer);
    Converter convert = converter_for(source.dataset, buffer.type);
    if (buffer.count > 0 && buffer.data == nullptr) {
        throw UsageError(concat("expected ", buffer.count, " elements, received a null pointer"));
    }
    if (buffer.count == 0 && local.box.shape.empty()) {
        throw UsageError("expected 1 element, received 0");
    }
    if (local.box.shape.elements() > 0) {
        transfer(source,
                 {std::move(local.box), buffer.data, std::move(local.memory), std::move(convert)});
    }
}

}  // namespace cistern::reader

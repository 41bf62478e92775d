#include "read/request.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/layout/local_block.hpp"
#include "base/message.hpp"
#include "base/threads.hpp"
#include "read/chunks.hpp"
#include "read/extent.hpp"
#include "read/raw_files.hpp"
#include "read/virtual.hpp"

namespace cistern::reader {
namespace {

using layout::Placement;
using layout::View;

/// Datasets up to this size come from the pages that hold the metadata. Those that follow each
/// other in the file then share a system call. But ranks that read together take only their own,
/// unless a seal makes them read the neighbours anyway.
constexpr std::uint64_t paged_dataset_bytes = 4 * KiB;
/// Of the pieces that threads take of a large array.
constexpr std::uint64_t least_piece_bytes = 512 * KiB;
constexpr std::uint64_t most_piece_bytes = 4 * MiB;

layout::LocalBlock resolve_block(const Block& block, const Shape& shape,
                                 const MutableBuffer& buffer) {
    const detail::BlockSpec& spec = block.spec();
    if (spec.placement == Placement::tiled) {
        throw UsageError(
            "expected a placed block, received a tiled one: a read is local, so it "
            "cannot learn the other ranks' shapes");
    }
    if (!spec.has_shape && !spec.has_buffer) {
        return resolve_block(placed(shape, Shape::filled(shape.size(), 0), shape), shape, buffer);
    }
    layout::LocalBlock local = layout::resolve(block, buffer);
    const Shape& stated = spec.placement == Placement::placed ? local.frame : local.box.shape;
    if (stated != shape) {
        throw MismatchError(
            concat("the dataset's shape is ", shape, ", but the block states ", stated));
    }
    return local;
}

void check_box(const Dataset& dataset, const Box& box) {
    box.offset.validate("the box's offset");
    box.shape.validate("the box's shape");
    if (!layout::fits(box, dataset.shape())) {
        throw UsageError(concat("the box is out of bounds: expected one within ", dataset.shape(),
                                ", received ", box));
    }
}

/// `stored` is the place of the target's box among the dataset's bytes, which are at `position`.
void read_contiguous(const Dataset& dataset, std::uint64_t position, View stored,
                     const Target& target) {
    const File& file = dataset.file();
    const Box& box = target.box();
    const std::uint64_t bytes = dataset.shape().elements() * stored.element_bytes;
    if (bytes <= paged_dataset_bytes && (!file.disk().has_preload() || file.disk().seal().table)) {
        const decode::Piece all = file.load({"data", position - file.superblock().position}, bytes);
        target.put(box, all.bytes.data(), stored);
        return;
    }
    stored.start_bytes += position;
    const std::uint64_t work_bytes = bytes_to_read(stored, file.disk().seal().table != nullptr);
    const std::size_t threads =
        work_bytes >= 4 * least_piece_bytes ? file.set().threads_for(work_bytes / 4) : 1;
    file.disk().read_with([&](const seal::CheckedFile& disk) {
        if (threads == 1) {
            Scratch slab;
            read_extent(disk, stored, box, target, slab);
            return;
        }
        const std::uint64_t piece_bytes =
            std::clamp(work_bytes / (4 * threads), least_piece_bytes, most_piece_bytes);
        const std::vector<Box> pieces = layout::slabs_of(
            box, std::max<std::uint64_t>(box.shape.elements() / (work_bytes / piece_bytes), 1));
        std::vector<Scratch> slabs(threads);
        parallel_for(pieces.size(), threads, [&](std::size_t index, std::size_t slot) {
            read_extent(disk, stored.part(pieces[index], box.offset), pieces[index], target,
                        slabs[slot]);
        });
    });
}

}  // namespace

void transfer(const Dataset& dataset, const Target& target) {
    if (dataset.layout<decode::Chunked>() != nullptr) {
        return read_chunks(dataset, target);
    }
    if (dataset.layout<decode::Virtual>() != nullptr) {
        return read_virtual(dataset, target);
    }
    View stored = View::dense(dataset.shape(), dataset.element_bytes()).part(target.box());
    if (const auto* const compact = dataset.layout<decode::Compact>()) {
        target.put(target.box(), compact->elements.bytes.data(), stored);
    } else if (dataset.layout<decode::RawFiles>() != nullptr) {
        read_raw_files(dataset, stored, target);
    } else if (const auto position = dataset.layout<decode::Contiguous>()->position) {
        read_contiguous(dataset, *position, std::move(stored), target);
    } else {
        target.fill(target.box(), dataset.fill_value());
    }
}

void read_vector(const Dataset& dataset, const Box& box, const detail::Sink& sink) {
    check_box(dataset, box);
    Delivery delivery{Delivery::Form::converted, sink.type};
    Converter convert = delivery.converter_for(dataset);
    const std::uint64_t count = box.shape.elements();
    const std::size_t element_bytes = size_of(sink.type);
    check_memory(count, element_bytes + (sink.type ? 0 : dataset.element_bytes()));
    auto* const base = static_cast<std::byte*>(sink.resize(count));
    if (count > 0) {
        transfer(dataset, {box, base, View::dense(box.shape, element_bytes), std::move(delivery),
                           std::move(convert)});
    }
}

void read_block(const Dataset& dataset, const Block& block, const MutableBuffer& buffer) {
    layout::LocalBlock local = resolve_block(block, dataset.shape(), buffer);
    Delivery delivery{Delivery::Form::converted, buffer.type};
    Converter convert = delivery.converter_for(dataset);
    if (buffer.count > 0 && buffer.data == nullptr) {
        throw UsageError(concat("expected ", buffer.count, " elements, received a null pointer"));
    }
    if (buffer.count == 0 && local.box.shape.empty()) {
        throw UsageError("expected 1 element, received 0");
    }
    if (local.box.shape.elements() > 0) {
        transfer(dataset, {std::move(local.box), buffer.data, std::move(local.memory),
                           std::move(delivery), std::move(convert)});
    }
}

Value read_value(const Dataset& dataset, const Box& box) {
    check_box(dataset, box);
    check_memory(box.shape.elements(), dataset.element_bytes());
    const std::size_t text_bytes =
        points_to_heap(dataset.stored_type()) ? examine(dataset, box) : 0;
    Value value{plain_type(dataset.type(), text_bytes), box.shape, {}};
    read_vector(dataset, box, {value.type, [&](std::size_t count) {
                                   value.bytes.resize(count * value.type.size());
                                   return value.bytes.data();
                               }});
    return value;
}

std::size_t examine(const Dataset& dataset, const Box& box) {
    std::atomic<std::size_t> longest_text = 0;
    const Delivery delivery{Delivery::Form::examined, {}, &longest_text};
    std::byte unused{};
    if (box.shape.elements() > 0) {
        transfer(dataset, {box,
                           &unused,
                           {1, 0, box.shape, Shape::filled(box.shape.size(), 0)},
                           delivery,
                           delivery.converter_for(dataset)});
    }
    return longest_text;
}

}  // namespace cistern::reader

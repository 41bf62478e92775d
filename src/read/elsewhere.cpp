#include "read/elsewhere.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/dataset.hpp"
#include "read/request.hpp"
#include "read/rows.hpp"
#include "read/source_files.hpp"
#include "read/through_hdf5.hpp"

namespace cistern::reader {
namespace {

using Current = OpenFile::Current;
using h5::Mapping;
using layout::View;

constexpr std::uint64_t source_slab_bytes = 1 * MiB;

SourceFiles& files_of(Current& open) {
    if (!open.source_files) {
        open.source_files = std::make_shared<SourceFiles>();
    }
    return *open.source_files;
}

std::vector<h5::RawFile> raw_files(const Dataset& dataset) {
    return h5::raw_files_of(dataset.id(), dataset.shape().elements() * dataset.element_bytes());
}

void check_raw_files(const Dataset& dataset) {
    for (const h5::RawFile& file : raw_files(dataset)) {
        std::uint64_t size = 0;
        try {
            size = sys::File(file.path, sys::File::Mode::read).identity().size;
        } catch (const NotFoundError&) {
            throw FormatError(
                concat("its external file ", quote(file.path.native()), " is missing"));
        }
        if (size < file.end) {
            throw FormatError(concat("its external file ", quote(file.path.native()),
                                     " is truncated: expected ", file.end, " bytes, found ", size));
        }
    }
}

/// The box of the `source` dataset that a mapping reads, or its bounds.
Box source_box(const Mapping& mapping, const Dataset& source) {
    const Shape& shape = source.shape();
    Box box = mapping.source.value_or(Box{Shape::filled(shape.size(), 0), shape});
    if (!layout::fits(box, shape) ||
        (mapping.is_plain && box.shape.elements() != mapping.target.shape.elements())) {
        throw FormatError(concat("its shape ", shape, " does not hold the ", mapping.target.shape,
                                 " elements that are mapped from it"));
    }
    return box;
}

/// \pre They meet.
Box part_of(const Mapping& mapping, const Target& target) {
    return layout::intersect(mapping.target, target.box()).value_or(Box());
}

/// For boxes of different shapes: reads the elements of `from` that lie between the first and the
/// last of each slab of `part`.
void read_reshaped(Current& source, const Box& from, const Box& to, const Box& part,
                   const Target& target) {
    const std::size_t element_bytes = source.dataset.element_bytes();
    const View whole = View::dense(to.shape, element_bytes);
    Scratch scratch;
    const Shape slab = layout::slab_shape(to.shape, source_slab_bytes / element_bytes);
    for_each_slab(part, slab, [&](const Box& piece) {
        View view = whole.part(piece, to.offset);
        const std::uint64_t first = std::exchange(view.start_bytes, 0) / element_bytes;
        const std::span<std::byte> bytes = scratch.get(view.span_bytes());
        std::byte* next = bytes.data();
        for (Box box : layout::boxes_of_range(from.shape, first, bytes.size() / element_bytes)) {
            std::ranges::transform(box.offset, from.offset, box.offset.begin(), std::plus());
            transfer(source, {box, next, View::dense(box.shape, element_bytes), {}});
            next += box.shape.elements() * element_bytes;
        }
        target.put(piece, bytes.data(), view);
    });
}

/// Returns false, and reads nothing, if the source's elements are of another type.
bool read_mapping(const Dataset& dataset, const Mapping& mapping, Current& source,
                  const Target& target) {
    const Box from = source_box(mapping, source.dataset);
    if (!h5::are_equal_types(dataset.stored_type(), source.dataset.stored_type())) {
        return false;
    }
    const Box part = part_of(mapping, target);
    if (const std::optional<Target> moved = target.moved(part, mapping.target, from)) {
        transfer(source, *moved);
    } else {
        read_reshaped(source, from, mapping.target, part, target);
    }
    return true;
}

/// Returns false if a mapping turns out to need HDF5.
bool read_plain(Current& open, const std::vector<const Mapping*>& mappings, const Target& target) {
    std::uint64_t mapped = 0;
    for (const Mapping* mapping : mappings) {
        mapped += part_of(*mapping, target).shape.elements();
    }
    if (mapped < target.box().shape.elements() || !open.dataset.mappings().are_disjoint()) {
        target.fill(target.box(), open.dataset.fill_value());
    }
    return std::ranges::all_of(mappings, [&](const Mapping* mapping) {
        bool is_read = false;
        files_of(open).use(open.dataset, *mapping, [&](Current& source) {
            is_read = read_mapping(open.dataset, *mapping, source, target);
        });
        return is_read;
    });
}

}  // namespace

void read_virtual(Current& open, const Target& target) {
    const Dataset& dataset = open.dataset;
    const std::vector<const Mapping*> mappings = dataset.mappings().meeting(target.box());
    if (!h5::points_elsewhere(dataset.stored_type()) &&
        std::ranges::all_of(mappings, &Mapping::is_plain) && read_plain(open, mappings, target)) {
        return;
    }
    check_sources(open, target.box());
    read_through_hdf5(dataset, target);
    // HDF5 keeps its sources open, and takes one for missing if it has no descriptor left for it.
    static_cast<void>(dataset.file().duplicate());
}

void check_sources(Current& open, const Box& box) {
    if (open.dataset.route() == Dataset::Route::raw_files) {
        check_raw_files(open.dataset);
    }
    if (open.dataset.route() != Dataset::Route::mappings) {
        return;
    }
    for (const Mapping* mapping : open.dataset.mappings().meeting(box)) {
        files_of(open).use(open.dataset, *mapping, [&](Current& source) {
            check_sources(source, source_box(*mapping, source.dataset));
        });
    }
}

bool has_relative_sources(const Dataset& dataset) {
    if (dataset.route() == Dataset::Route::mappings) {
        return std::ranges::any_of(dataset.mappings().all(), [](const Mapping& mapping) {
            return !mapping.file.starts_with('/');
        });
    }
    return dataset.route() == Dataset::Route::raw_files &&
           std::ranges::any_of(raw_files(dataset), &std::filesystem::path::is_relative,
                               &h5::RawFile::name);
}

DatasetInfo source_info(Current& open, const Mapping& mapping) {
    std::optional<DatasetInfo> info;
    files_of(open).use(open.dataset, mapping,
                       [&](Current& source) { info = source.dataset.info(); });
    return std::move(info).value();
}

Pipeline source_pipeline(const Dataset& dataset, SourceFiles& files) {
    Pipeline pipeline = dataset.storage().pipeline;
    if (dataset.route() == Dataset::Route::mappings && !dataset.mappings().all().empty()) {
        files.use(dataset, dataset.mappings().all().front(),
                  [&](Current& source) { pipeline = source_pipeline(source.dataset, files); });
    }
    return pipeline;
}

}  // namespace cistern::reader

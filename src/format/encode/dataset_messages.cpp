#include "format/encode/dataset_messages.hpp"

#include "base/codec/pipeline.hpp"
#include "base/message.hpp"
#include "format/encode/datatype.hpp"

#include <cistern/error.hpp>

namespace cistern::format {
namespace {

constexpr std::uint64_t unlimited = ~std::uint64_t{0};
constexpr std::uint64_t max_chunk_bytes = 0xffffffff;
/// Filters from this number on are not HDF5's own, and are stored with their names.
constexpr int first_named_filter = 256;

enum class LayoutClass : std::uint8_t { compact, contiguous, chunked, mapped };
enum class AllocationTime : std::uint8_t { early = 1, late = 2, incremental = 3 };
enum class FillTime : std::uint8_t { never = 1, if_set = 2 };
constexpr std::uint64_t has_fill_value = 0x20;

LayoutClass class_of(const Dataset& dataset) {
    if (!dataset.storage.chunk.empty()) {
        return LayoutClass::chunked;
    }
    if (std::holds_alternative<Compact>(dataset.layout)) {
        return LayoutClass::compact;
    }
    return std::holds_alternative<Virtual>(dataset.layout) ? LayoutClass::mapped
                                                           : LayoutClass::contiguous;
}

std::uint64_t data_bytes(const Dataset& dataset) {
    return dataset.storage.shape.elements() * dataset.type.size();
}

/// Whether it is contiguous, and has elements but no place for them.
bool is_unallocated(const Dataset& dataset) {
    return class_of(dataset) == LayoutClass::contiguous &&
           std::get<Contiguous>(dataset.layout).address == no_address && data_bytes(dataset) > 0;
}

AllocationTime allocation_time(const Dataset& dataset) {
    if (class_of(dataset) >= LayoutClass::chunked) {
        return AllocationTime::incremental;
    }
    return is_unallocated(dataset) ? AllocationTime::late : AllocationTime::early;
}

/// The fill time binds later programs too: under `never`, libhdf5 reads storage that is missing as
/// whatever its buffer held.
FillTime fill_time(const Dataset& dataset) {
    const LayoutClass layout = class_of(dataset);
    const bool may_lack_chunks =
        layout == LayoutClass::chunked && (dataset.may_have_gaps || dataset.storage.resizable ||
                                           !std::holds_alternative<Chunked>(dataset.layout));
    const bool needs_filling = may_lack_chunks || layout == LayoutClass::mapped ||
                               is_unallocated(dataset) || !dataset.storage.fill.empty();
    return needs_filling ? FillTime::if_set : FillTime::never;
}

void put_fill_value(Bytes& out, const Dataset& dataset) {
    out.u8(3);  // The version.
    out.u8(static_cast<std::uint64_t>(allocation_time(dataset)) |
           static_cast<std::uint64_t>(fill_time(dataset)) << 2U |
           (dataset.storage.fill.empty() ? 0 : has_fill_value));
    if (!dataset.storage.fill.empty()) {
        out.u32(dataset.storage.fill.size());
        out.append(dataset.storage.fill);
    }
}

void put_pipeline(Bytes& out, const Pipeline& pipeline) {
    out.u8(2);  // The version.
    out.u8(pipeline.size());
    for (const Filter& filter : pipeline) {
        const bool is_named = filter.id >= first_named_filter;
        const std::string name = is_named ? codec::filter_name(filter.id) : std::string();
        out.u16(static_cast<std::uint64_t>(filter.id));
        if (is_named) {
            out.u16(name.empty() ? 0 : name.size() + 1);
        }
        out.u16(filter.optional ? 1 : 0);
        out.u16(filter.parameters.size());
        if (!name.empty()) {
            out.c_string(name);
        }
        for (const unsigned parameter : filter.parameters) {
            out.u32(parameter);
        }
    }
}

void put_layout(Bytes& out, const Dataset& dataset, const LayoutIndex& index) {
    const LayoutClass layout = class_of(dataset);
    out.u8(layout == LayoutClass::mapped ? 4 : 3);  // The version. HDF5 1.8 reads 3.
    out.u8(static_cast<std::uint64_t>(layout));
    switch (layout) {
        case LayoutClass::compact:
            out.u16(data_bytes(dataset));
            out.append(std::get<Compact>(dataset.layout).bytes);
            break;
        case LayoutClass::contiguous:
            out.u64(data_bytes(dataset) == 0 ? no_address
                                             : std::get<Contiguous>(dataset.layout).address);
            out.u64(data_bytes(dataset));
            break;
        case LayoutClass::chunked:
            out.u8(dataset.storage.chunk.size() + 1);
            out.u64(index.chunk_tree);
            for (const std::uint64_t extent : dataset.storage.chunk) {
                out.u32(extent);
            }
            out.u32(dataset.type.size());
            break;
        case LayoutClass::mapped:
            put_heap_id(out, index.mappings);
            break;
    }
}

void check_chunks(const Dataset& dataset) {
    const Storage& storage = dataset.storage;
    const std::uint64_t elements = storage.chunk.elements();
    if (storage.chunk.size() != storage.shape.size() || elements == 0) {
        throw UsageError(
            concat("chunks of ", storage.chunk, " do not suit the shape ", storage.shape));
    }
    if (elements > max_chunk_bytes / dataset.type.size()) {
        throw UsageError(concat("chunks of ", storage.chunk, ' ', dataset.type,
                                " are too large: HDF5 takes less than 4 GiB"));
    }
    const auto* const contiguous = std::get_if<Contiguous>(&dataset.layout);
    if (!std::holds_alternative<Chunked>(dataset.layout) &&
        (contiguous == nullptr || contiguous->address != no_address)) {
        throw UsageError("a dataset with a chunk shape needs a list of chunks");
    }
}

void check_in_header(const char* what, std::size_t bytes, std::uint64_t expected) {
    if (bytes != expected) {
        throw UsageError(concat(what, ": expected ", expected, " bytes, received ", bytes));
    }
    if (bytes > Compact::max_bytes) {
        throw UsageError(
            concat(what, ": expected at most ", Compact::max_bytes, " bytes, received ", bytes));
    }
}

}  // namespace

void check(const Dataset& dataset) {
    const Storage& storage = dataset.storage;
    check(dataset.type);
    storage.shape.validate("a dataset's shape");
    if (!storage.chunk.empty()) {
        check_chunks(dataset);
    } else if (std::holds_alternative<Chunked>(dataset.layout) || !storage.pipeline.empty() ||
               (storage.resizable && !storage.shape.empty() &&
                class_of(dataset) != LayoutClass::mapped)) {
        throw UsageError("a dataset that is chunked, filtered or resizable needs a chunk shape");
    }
    if (const auto* const compact = std::get_if<Compact>(&dataset.layout)) {
        check_in_header("compact data", compact->bytes.size(), data_bytes(dataset));
    }
    if (!dataset.storage.fill.empty()) {
        check_in_header("a fill value", dataset.storage.fill.size(), dataset.type.size());
    }
}

void put_dataspace(Bytes& out, const Shape& shape, bool resizable) {
    const std::uint64_t has_axes = shape.empty() ? 0 : 1;
    out.u8(2);  // The version.
    out.u8(shape.size());
    out.u8(has_axes);  // Whether the largest extents are stated.
    out.u8(has_axes);  // Whether it is an array, not a scalar.
    for (const std::uint64_t extent : shape) {
        out.u64(extent);
    }
    for (const std::uint64_t extent : shape) {
        out.u64(resizable ? unlimited : extent);
    }
}

void add_dataset_messages(ObjectHeader& header, const Dataset& dataset, const LayoutIndex& index) {
    const Storage& storage = dataset.storage;
    header.add(Message::dataspace,
               [&](Bytes& out) { put_dataspace(out, storage.shape, storage.resizable); });
    header.add(Message::datatype, [&](Bytes& out) { put_datatype(out, dataset.type); });
    header.add(Message::fill_value, [&](Bytes& out) { put_fill_value(out, dataset); });
    if (!storage.pipeline.empty()) {
        header.add(Message::filter_pipeline,
                   [&](Bytes& out) { put_pipeline(out, storage.pipeline); });
    }
    header.add(Message::layout, [&](Bytes& out) { put_layout(out, dataset, index); });
}

}  // namespace cistern::format

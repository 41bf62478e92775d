#include "read/dataset.hpp"

#include "base/codec/bytes.hpp"
#include "base/codec/pipeline.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/type_node.hpp"
#include "format/decode/native_type.hpp"
#include "read/mappings.hpp"
#include "read/memory.hpp"
#include "read/no_traps.hpp"
#include "read/scales.hpp"

#include <algorithm>

namespace cistern::reader {

Dataset::Dataset(const decode::Object& object)
    : object_(object),
      stored_(decode::read_dataset(object)),
      type_(decode::native_type(stored_.type)),
      is_native_(reader::is_native(stored_.type, type_)) {
    check_extents();
    // A virtual dataset may grow with its sources.
    if (layout<decode::Virtual>() != nullptr &&
        std::ranges::count(stored_.space.max_shape, decode::unlimited) > 0) {
        stored_.space.shape = mappings().shape();
        check_extents();
    }
}

Dataset::Dataset(const decode::Object& object, std::uint64_t rows) : Dataset(object) {
    if (shape().size() == 1 && storage().resizable) {
        stored_.space.shape[0] = std::min(shape()[0], rows);
    }
}

Dataset::~Dataset() = default;

void Dataset::check_extents() const {
    if (element_bytes() > limits::element_bytes) {
        throw UnsupportedError(concat("expected elements of 1 to ", limits::element_bytes,
                                      " bytes, found ", element_bytes()));
    }
    if (exceeds(shape(), element_bytes(), limits::dataset_bytes)) {
        throw UnsupportedError(
            concat("expected at most 2^62 bytes, found ", shape(), " of ", type_));
    }
}

const decode::ChunkIndex& Dataset::chunks() const {
    return chunks_.get([&] { return decode::ChunkIndex(file(), stored_); });
}

const std::optional<codec::ZeroCheck>& Dataset::check_record() const {
    return zero_check_.get([&] { return decode::check_recorded_chunks(object_, stored_); });
}

const Mappings& Dataset::mappings() const {
    return mappings_.get([&] { return Mappings(file(), *layout<decode::Virtual>(), shape()); });
}

Storage Dataset::storage() const {
    const auto* const chunked = layout<decode::Chunked>();
    return {.shape = shape(),
            .chunk = chunked != nullptr ? chunked->shape : Shape(),
            .pipeline = pipeline(),
            .resizable = !shape().empty() && stored_.space.max_shape[0] == decode::unlimited,
            .is_compact = shape().empty() && layout<decode::Compact>() != nullptr};
}

DatasetInfo Dataset::info() const {
    Storage kept = storage();
    DatasetInfo info{std::move(kept.shape), type_,         std::move(kept.chunk), filters(),
                     stored_bytes(),        kept.resizable};
    if (std::vector<std::byte> fill = chosen_fill(); !fill.empty()) {
        info.fill = Value{type_, {}, std::move(fill)};
    }
    info.dimensions = axis_names(object_, shape().size());
    return info;
}

std::vector<FilterInfo> Dataset::filters() const {
    std::vector<FilterInfo> filters;
    for (const Filter& filter : pipeline()) {
        std::string name = codec::filter_name(filter.id);
        name = name.empty() ? stored_.filters.names[filters.size()] : name;
        filters.push_back({filter.id, name.empty() ? "unknown" : name, filter.parameters});
    }
    return filters;
}

std::uint64_t Dataset::stored_bytes() const {
    if (layout<decode::Chunked>() == nullptr) {
        const auto* const contiguous = layout<decode::Contiguous>();
        const bool has_none =
            contiguous != nullptr ? !contiguous->position : layout<decode::Virtual>() != nullptr;
        return has_none ? 0 : shape().elements() * element_bytes();
    }
    return chunk_bytes_.get([&] {
        std::uint64_t bytes = 0;
        try {
            chunks().for_each(
                [&](const Shape& /*offset*/, const auto& chunk) { bytes += chunk.size; });
        } catch (const FormatError&) {
            bytes = 0;  // The sound chunks can still be read, and the others tell of the damage.
        }
        return bytes;
    });
}

std::vector<std::byte> Dataset::fill_value() const {
    std::vector<std::byte> value(element_bytes());
    if (!stored_.fill.is_never_written) {
        std::ranges::copy(stored_.fill.element.bytes, value.begin());
    }
    return value;
}

std::vector<std::byte> chosen_fill(const decode::File& file, const decode::Dataset& dataset,
                                   const Type& type) {
    const decode::ByteSpan stored = dataset.fill.element.bytes;
    if (stored.empty() || !is_writable(type)) {
        return {};
    }
    // A `bool` that is neither 0 nor 1 is no reason to refuse a description.
    if (decode::is_stored_natively(dataset.type, type)) {
        return codec::are_zeros(stored) ? std::vector<std::byte>()
                                        : std::vector(stored.begin(), stored.end());
    }
    const NoTraps no_traps;
    std::vector<std::byte> fill(type.size());
    make_converter(file, dataset.type, type)({stored.data(), 0, fill.data(), 0, 1});
    return codec::are_zeros(fill) ? std::vector<std::byte>() : fill;
}

}  // namespace cistern::reader

#include "read/dataset.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/space.hpp"
#include "hdf5/types.hpp"
#include "read/convert.hpp"
#include "read/memory.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::reader {
namespace {

constexpr std::string_view inspect_dataset = "inspect the dataset";

/// Where contiguous data lies in the file, if it has been given a place.
std::optional<std::uint64_t> contiguous_address(hid_t dataset) {
    // Behind a user block, HDF5 adds its size even to the undefined address.
    const haddr_t address = H5Dget_offset(dataset);
    if (address == HADDR_UNDEF || H5Dget_storage_size(dataset) == 0) {
        return std::nullopt;
    }
    return address;
}

}  // namespace

Dataset::Dataset(h5::Dataset handle)
    : handle_(std::move(handle)),
      stored_type_(h5::check(H5Dget_type(handle_), inspect_dataset)),
      element_bytes_(H5Tget_size(stored_type_)),
      type_(h5::describe(stored_type_)),
      is_native_(reader::is_native(stored_type_, type_)),
      image_(h5::image_of(handle_)) {
    // Fetching the creation properties costs as much as all the rest, and contiguous data needs
    // none.
    const std::optional<std::uint64_t> address = contiguous_address(handle_);
    if (address) {
        storage_.shape = h5::shape_of(h5::Space(h5::check(H5Dget_space(handle_), inspect_dataset)));
    } else {
        storage_ = h5::storage_of(handle_);
    }
    check_extents();
    if (!address && storage_.chunk.empty() && !storage_.is_compact) {
        const h5::Properties creation = creation_properties();
        if (H5Pget_layout(creation) == H5D_VIRTUAL) {
            route_ = Route::mappings;
        } else if (H5Pget_external_count(creation) > 0) {
            route_ = Route::raw_files;
        }
    }
    if (!is_native_ && points_elsewhere(stored_type_)) {
        return;
    }
    if (address) {
        route_ = Route::contiguous;
        address_ = *address;
        check_contiguous();
    } else if (has_known_chunks()) {
        route_ = Route::chunks;
    }
}

h5::Properties Dataset::creation_properties() const {
    return h5::Properties(h5::check(H5Dget_create_plist(handle_), inspect_dataset));
}

h5::ChunkIndex& Dataset::chunk_index() const {
    return chunk_index_ ? *chunk_index_ : chunk_index_.emplace(handle_, storage_);
}

const Mappings& Dataset::mappings() const {
    if (!mappings_) {
        mappings_ = std::make_unique<Mappings>(h5::mappings_of(creation_properties(), shape()),
                                               shape().size());
    }
    return *mappings_;
}

DatasetInfo Dataset::info() const {
    DatasetInfo info{
        shape(),           type_, storage_.chunk, filters(), H5Dget_storage_size(handle_),
        storage_.resizable};
    if (std::vector<std::byte> fill = h5::fill_of(handle_, type_); !fill.empty()) {
        info.fill = Value{type_, {}, std::move(fill)};
    }
    info.dimensions = h5::axis_names(handle_);
    return info;
}

std::vector<FilterInfo> Dataset::filters() const {
    std::vector<FilterInfo> filters;
    for (const Filter& filter : storage_.pipeline) {
        std::string name = codec::filter_name(filter.id);
        if (name.empty()) {
            std::array<char, 128> recorded{};
            h5::check(H5Pget_filter_by_id2(creation_properties(), filter.id, nullptr, nullptr,
                                           nullptr, recorded.size() - 1, recorded.data(), nullptr),
                      inspect_dataset);
            name = recorded.data();
        }
        filters.push_back({filter.id, name.empty() ? "unknown" : name, filter.parameters});
    }
    return filters;
}

std::vector<std::byte> Dataset::fill_value() const {
    const h5::Properties creation = creation_properties();
    H5D_fill_value_t state = H5D_FILL_VALUE_UNDEFINED;
    H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
    h5::check(H5Pfill_value_defined(creation, &state), inspect_dataset);
    h5::check(H5Pget_fill_time(creation, &time), inspect_dataset);
    std::vector<std::byte> value(element_bytes_);
    if (state == H5D_FILL_VALUE_USER_DEFINED && time != H5D_FILL_TIME_NEVER) {
        h5::check(H5Pget_fill_value(creation, stored_type_, value.data()), "read the fill value");
    }
    return value;
}

void Dataset::check_extents() const {
    if (element_bytes_ == 0) {
        throw FormatError("the file is damaged: its elements have no size");
    }
    if (element_bytes_ > limits::element_bytes) {
        throw UnsupportedError(concat("expected elements of 1 to ", limits::element_bytes,
                                      " bytes, found ", element_bytes_));
    }
    if (exceeds(shape(), element_bytes_, limits::dataset_bytes)) {
        throw UnsupportedError(
            concat("expected at most 2^62 bytes, found ", shape(), " of ", type_));
    }
}

void Dataset::check_contiguous() const {
    const std::uint64_t bytes = shape().elements() * element_bytes_;
    const std::uint64_t in_file = image_->size() - std::min(address_, image_->size());
    const std::uint64_t stored = std::min<std::uint64_t>(H5Dget_storage_size(handle_), in_file);
    if (bytes > stored) {
        throw FormatError(concat("the file is damaged: ", shape(), " of ", type_, " takes ", bytes,
                                 " bytes, but ", stored, " are stored"));
    }
}

bool Dataset::has_known_chunks() const {
    if (storage_.chunk.empty() || !codec::is_supported(storage_.pipeline)) {
        return false;
    }
    unsigned options = 0;
    if (!storage_.pipeline.empty()) {
        h5::check(H5Pget_chunk_opts(creation_properties(), &options), inspect_dataset);
    }
    return (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0;
}

}  // namespace cistern::reader

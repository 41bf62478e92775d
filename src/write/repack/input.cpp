#include "write/repack/input.hpp"

#include "hdf5/dataset.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/file.hpp"
#include "read/mappings.hpp"
#include "read/request.hpp"

#include <algorithm>

namespace cistern::repacking {
namespace {

using format::decode::RawFiles;
using format::decode::Virtual;

Pipeline first_pipeline(const reader::Dataset& dataset) {
    Pipeline pipeline = dataset.pipeline();
    if (dataset.layout<Virtual>() != nullptr && !dataset.mappings().all().empty()) {
        with_source(dataset.file(), dataset.mappings().all().front(),
                    [&](const reader::Dataset& source) { pipeline = first_pipeline(source); });
    }
    return pipeline;
}

}  // namespace

OpenDataset::OpenDataset(hid_t file, const std::string& path, format::decode::Place place)
    : entry_(std::make_unique<const reader::Entry>(place)),
      handle_(h5::check(H5Dopen2(file, path.c_str(), H5P_DEFAULT), "open", path)),
      type_(h5::stored_type(handle_, path)) {}

bool OpenDataset::is_elsewhere() const {
    return (*this)->layout<Virtual>() != nullptr || (*this)->layout<RawFiles>() != nullptr;
}

bool OpenDataset::has_relative_sources() const {
    const auto is_relative = [](const std::string& name) { return !name.starts_with('/'); };
    if (const auto* const raw = (*this)->layout<RawFiles>()) {
        return std::ranges::any_of(raw->parts, is_relative, &RawFiles::Part::name);
    }
    return is_elsewhere() &&
           std::ranges::any_of((*this)->mappings().all(), is_relative, &reader::Mapping::file);
}

h5::Elements OpenDataset::elements(const Box& box) const {
    const reader::Dataset& dataset = **this;
    if (h5::points_elsewhere(type_)) {
        // libhdf5 passes over what is missing or zeroed, and may crash on other damage.
        examine(dataset, box);
        return {handle_, box};
    }
    return {handle_, box, [&](std::byte* bytes) {
                transfer(dataset,
                         {box, bytes, layout::View::dense(box.shape, dataset.element_bytes())});
            }};
}

Pipeline OpenDataset::source_pipeline() const { return first_pipeline(**this); }

Input::Input(const std::filesystem::path& path, seal::Trust trust)
    : opening_{.trust = trust},
      source_(path, std::nullopt, opening_),
      handle_(h5::open_for_reading(path, trust)) {
    if (h5::image_of(handle_)->first_identity() != source_.file().disk().identity()) {
        throw ChangedError(concat(quote(path.native()), " has changed while it was opened"));
    }
}

OpenDataset Input::dataset(const std::string& path) const {
    const std::optional<format::decode::Place> place = reader::resolve(source_.tree().root(), path);
    if (!place) {
        throw ChangedError("the dataset has gone");  // libhdf5 has listed it.
    }
    return {handle_, path, *place};
}

}  // namespace cistern::repacking

#include <cistern/detail/reading.hpp>

#include "base/message.hpp"
#include "format/header.hpp"
#include "format/scale_names.hpp"
#include "read/attribute.hpp"
#include "read/header.hpp"
#include "read/scales.hpp"
#include "read/source.hpp"

namespace cistern::detail {
namespace {

bool is_by_cistern(const reader::File& file) {
    const auto header = reader::header_of(file);
    return header && format::decode::find_attribute(*header, "cisternFormat");
}

Outline outline_of(const reader::Dataset& dataset) {
    const format::decode::Object& object = dataset.object();
    Outline outline{dataset.shape(), dataset.type()};
    if (const auto* const chunked = dataset.layout<format::decode::Chunked>()) {
        outline.chunks = chunked->shape;
    }
    outline.dimensions = reader::axis_names(object, outline.shape.size());
    if (std::vector<std::byte> fill = dataset.chosen_fill();
        !fill.empty() && is_by_cistern(dataset.file())) {
        outline.fill = Value{outline.type, {}, std::move(fill)};
    }
    outline.is_bare_axis =
        outline.dimensions.size() == 1 &&
        (reader::is_placeholder(object) ||
         reader::single_text(object, "NAME").starts_with(format::netcdf_placeholder));
    return outline;
}

}  // namespace

Outline outline_of(const Reader& reader, std::string_view dataset) {
    const reader::Source& source = reader::Source::of(reader);
    return source.run([&] { return "inspect " + quote(dataset); },
                      [&] { return outline_of(*source.tree().dataset(dataset)); });
}

}  // namespace cistern::detail

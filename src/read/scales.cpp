#include "read/scales.hpp"

#include "format/decode/elements.hpp"
#include "format/scale_names.hpp"
#include "read/attribute.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

bool is_scale(const decode::Object& object) {
    return single_text(object, "CLASS") == format::scale_class;
}

/// Their addresses. None unless each axis has exactly one.
std::vector<std::uint64_t> scales_of(const decode::Object& dataset, std::size_t axes) {
    using Class = decode::Datatype::Class;
    const auto attribute = decode::find_attribute(dataset, format::scale_list_attribute);
    if (!attribute) {
        return {};
    }
    const auto [type, space, lists] = attribute->contents();
    if (space.shape != Shape{axes} || type.type_class != Class::sequence ||
        type.base->type_class != Class::reference) {
        return {};
    }
    std::vector<std::uint64_t> scales;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const decode::Piece list = decode::variable_length_value(
            dataset.file(), type, lists.bytes.subspan(axis * type.size, type.size));
        const std::optional<std::uint64_t> scale =
            list.bytes.size() == type.base->size
                ? decode::referenced_object(dataset.file(), *type.base, list.bytes)
                : std::nullopt;
        if (!scale) {
            return {};
        }
        scales.push_back(*scale);
    }
    return scales;
}

/// Empty if it has none, or is no scale.
std::string name_of_scale(const decode::Object& scale) {
    if (!is_scale(scale)) {
        return {};
    }
    if (std::string name = single_text(scale, format::placeholder_attribute); !name.empty()) {
        return name;
    }
    const std::string name = single_text(scale, "NAME");
    return name.empty() || name.starts_with(format::netcdf_placeholder)
               ? file_of(scale).name_of(scale.address())
               : name;
}

/// What a file's cache keeps: thousands of datasets may have one scale.
struct ScaleName {
    std::string text;

    [[nodiscard]] std::size_t bytes_held() const noexcept { return text.size(); }
};

ScaleName name_at(const decode::File& file, std::uint64_t address) {
    try {
        return {name_of_scale(decode::Object(file, address))};
    } catch (const FormatError&) {
        return {};  // Another program may have removed the scale, and left the reference.
    }
}

}  // namespace

bool is_placeholder(const decode::Object& dataset) {
    return decode::find_attribute(dataset, format::placeholder_attribute).has_value();
}

std::vector<std::string> axis_names(const decode::Object& dataset, std::size_t axes) {
    const decode::File& file = dataset.file();
    std::vector<std::string> names;
    for (const std::uint64_t scale : scales_of(dataset, axes)) {
        names.push_back(
            file.cached<ScaleName>(scale, 0, [&] { return name_at(file, scale); })->text);
    }
    if (names.empty() && axes == 1 && is_scale(dataset)) {
        names.push_back(name_of_scale(dataset));
    }
    return std::ranges::count(names, "") == 0 ? names : std::vector<std::string>();
}

void drop_scale_attributes(std::vector<std::string>& names, const decode::Object& object) {
    const bool has_class = std::ranges::count(names, "CLASS") > 0 && is_scale(object);
    std::erase_if(names, [&](const std::string& name) {
        return name == format::scale_list_attribute || name == format::user_list_attribute ||
               (has_class && (name == "CLASS" || name == "NAME"));
    });
}

}  // namespace cistern::reader

#include "write/precision/markers.hpp"

#include "base/cast.hpp"
#include "base/message.hpp"
#include "base/type_node.hpp"

#include <cistern/error.hpp>

#include <charconv>
#include <cmath>

namespace cistern::precision {
namespace {

constexpr std::size_t most_markers = 256;

/// The nearest number of `type`. Nothing if it is out of range.
std::optional<long double> nearest_in(const Type& type, long double number) {
    try {
        return long_double_at(type, bytes_of(type, number).data());
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

std::optional<Marker> resolve_one(const Type& type, const std::byte* bytes, const Type& given,
                                  const Type& stored) {
    const long double number = long_double_at(type, bytes);
    const std::optional<long double> as_given = nearest_in(given, number);
    const std::optional<long double> as_stored = nearest_in(stored, number);
    if (!as_given || !as_stored || (*as_given == 0 && number != 0)) {
        return std::nullopt;
    }
    const std::string digits = number_text(type, bytes);
    if (*as_stored == 0 && number != 0) {
        throw UsageError(
            concat("the marker ", digits, " for missing values does not fit ", stored));
    }
    Marker marker{{*as_given}, *as_stored};
    if (type == type_of<float>() && given == type_of<double>() && std::isfinite(number)) {
        double meant = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), meant);
        if (meant != number) {
            marker.given.insert(meant < number ? marker.given.begin() : marker.given.end(), meant);
        }
    }
    return marker;
}

}  // namespace

std::vector<Value> markers_among(const Notes& attributes) {
    std::vector<Value> markers;
    for (const auto& [name, value] : attributes) {
        if (is_marker(name)) {
            markers.push_back(value);
        }
    }
    return markers;
}

std::optional<Value> marker_as(const Type& type, const Value& marker) {
    if (marker.type == type || !is_convertible(marker.type, type)) {
        return std::nullopt;
    }
    const std::size_t count = marker.shape.elements();
    Value converted{type, marker.shape, std::vector<std::byte>(count * type.size())};
    try {
        make_rounding_cast(part_of(marker.type), part_of(type))(
            marker.bytes.data(), converted.bytes.data(),
            converted.bytes.size() / part_of(type).size());
    } catch (const UsageError&) {
        return std::nullopt;
    }
    clear_padding(padding_of(type), type.size(), converted.bytes.data(), count);
    return converted;
}

bool Marker::marks(long double number) const {
    return std::isnan(number) ? std::isnan(stored) : std::ranges::count(given, number) > 0;
}

std::vector<Marker> resolve_markers(std::span<const Value> values, const Type& given,
                                    const Type& stored) {
    std::vector<Marker> markers;
    for (const Value& value : values) {
        const Type& part = part_of(value.type);
        for (std::size_t at = 0; is_number(part) && at < value.bytes.size(); at += part.size()) {
            // A zero within a complex number or an array is no marker by itself.
            if (part != value.type && long_double_at(part, &value.bytes[at]) == 0) {
                continue;
            }
            std::optional<Marker> marker = resolve_one(part, &value.bytes[at], given, stored);
            if (marker && std::ranges::count(markers, marker->given, &Marker::given) == 0) {
                markers.push_back(std::move(*marker));
            }
            if (markers.size() > most_markers) {
                throw UsageError(concat("expected at most ", most_markers,
                                        " markers for missing values, received more"));
            }
        }
    }
    return markers;
}

void refuse_late_marker(const Marker& marker, std::string_view change) {
    throw UsageError(concat("the marker ", to_text(to_value(static_cast<double>(marker.given[0]))),
                            " for missing values was set after the values were ", change,
                            ", which may have mixed them up with data; set the attribute first"));
}

}  // namespace cistern::precision

#include "write/precision/marker_guard.hpp"

#include "write/precision/conversion.hpp"

#include <cmath>

namespace cistern::precision {
namespace {

/// From a number of `type` to its neighbour away from zero.
long double spacing_at(const Type& type, long double number) {
    return std::ldexp(
        1.0L, std::max(std::ilogb(number), 1 - highest_exponent(type)) - mantissa_bits(type));
}

}  // namespace

MarkerGuard::MarkerGuard(std::span<const Value> markers, const Type& given, const Type& stored)
    : given_(given), stored_(stored), markers_(resolve_markers(markers, given, stored)) {
    std::erase_if(markers_, [](const Marker& marker) { return !std::isfinite(marker.stored); });
    const bool narrows = stored.size() < given.size();
    for (const Marker& marker : markers_) {
        std::vector<long double> edges = marker.given;
        for (const long double number : marker.given) {
            cast_misses_a_marker_ |=
                long_double_at(stored, bytes_of(stored, number).data()) != marker.stored;
        }
        if (narrows) {
            edges.push_back(marker.stored - spacing_at(stored, marker.stored));
            edges.push_back(marker.stored + spacing_at(stored, marker.stored));
            std::ranges::sort(edges);
            for (std::size_t next = 1; next < edges.size(); ++next) {
                hazards_.push_back({edges[next - 1], edges[next]});
            }
            const long double half = spacing_at(stored, marker.stored) / 2;
            surroundings_.push_back({marker.stored - half, marker.stored + half});
        } else {
            surroundings_.push_back({edges.front(), edges.back()});
        }
    }
}

bool MarkerGuard::is_stored_marker(long double number) const {
    return std::ranges::count(markers_, number, &Marker::stored) > 0;
}

long double MarkerGuard::mended(long double given, long double stored) const {
    for (const Marker& marker : markers_) {
        if (marker.marks(given)) {
            return marker.stored;
        }
    }
    const long double direction = given > stored ? 1 : -1;
    while (is_stored_marker(stored)) {
        stored += direction * spacing_at(stored_, stored);
    }
    return stored;
}

void MarkerGuard::mend(const std::byte* in, std::byte* out, std::size_t count) const {
    const auto has_data = [&](const Range& hazard) {
        return !range_within(hazard, given_.size(), in, count).is_empty();
    };
    if (!cast_misses_a_marker_ && std::ranges::none_of(hazards_, has_data)) {
        return;
    }
    const Type& widest = type_of<long double>();
    std::vector<long double> given(count);
    std::vector<long double> stored(count);
    make_rounding_cast(given_, widest)(in, reinterpret_cast<std::byte*>(given.data()), count);
    make_rounding_cast(stored_, widest)(out, reinterpret_cast<std::byte*>(stored.data()), count);
    for (std::size_t index = 0; index < count; ++index) {
        stored[index] = mended(given[index], stored[index]);
    }
    make_rounding_cast(widest, stored_)(reinterpret_cast<const std::byte*>(stored.data()), out,
                                        count);
}

}  // namespace cistern::precision

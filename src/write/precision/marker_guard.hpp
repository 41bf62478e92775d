/// \file
/// Keeping missing values and data apart while floating-point numbers change.
#pragma once

#include "base/cast.hpp"
#include "base/rounding.hpp"
#include "write/precision/markers.hpp"

namespace cistern::precision {

class MarkerGuard {
public:
    /// \pre Both types are floating-point numbers. \throws as `resolve_markers`.
    MarkerGuard(std::span<const Value> markers, const Type& given, const Type& stored);

    /// The finite ones. No conversion changes the others, or leads to them.
    [[nodiscard]] const std::vector<Marker>& markers() const noexcept { return markers_; }

    /// For each marker, the given numbers that stand for it or that a cast may turn into it.
    [[nodiscard]] const std::vector<Range>& surroundings() const noexcept { return surroundings_; }

    /// Mends what a cast has made of `count` numbers: a missing one becomes its stored marker, and
    /// data that has become a marker moves to the next number.
    void mend(const std::byte* in, std::byte* out, std::size_t count) const;

    [[nodiscard]] bool is_stored_marker(long double number) const;

private:
    [[nodiscard]] long double mended(long double given, long double stored) const;

    Type given_;
    Type stored_;
    std::vector<Marker> markers_;
    std::vector<Range> surroundings_;
    std::vector<Range> hazards_;  ///< Open ranges of data that a cast may turn into a marker.
    bool cast_misses_a_marker_ = false;
};

}  // namespace cistern::precision

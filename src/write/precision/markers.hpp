/// \file
/// The values that mark an element as missing: a dataset's fill value unless that is zero, and the
/// numbers in its attributes `_FillValue` and `missing_value`.
#pragma once

#include "write/precision/notes.hpp"

namespace cistern::precision {

[[nodiscard]] inline bool is_marker(std::string_view attribute) {
    return attribute == "_FillValue" || attribute == "missing_value";
}

/// Those of a dataset's attributes that mark missing values, `_FillValue` first.
[[nodiscard]] std::vector<Value> markers_among(const Notes& attributes);

/// The value of such an attribute in the dataset's type, which netCDF wants it to have. Nothing if
/// it has that type already, or does not fit.
[[nodiscard]] std::optional<Value> marker_as(const Type& type, const Value& marker);

/// One number that marks missing values, before and after a change of type.
struct Marker {
    /// The given numbers that stand for it, ascending. A marker of single precision has two among
    /// doubles: its exact value, and what its digits mean, such as -999.9.
    std::vector<long double> given;
    long double stored = 0;

    /// Here NaN equals NaN.
    [[nodiscard]] bool marks(long double number) const;
};

/// Leaves out those that either type cannot hold. \pre Both types are numbers.
/// \throws UsageError for more than 256, or for one that would be stored as zero and is not.
[[nodiscard]] std::vector<Marker> resolve_markers(std::span<const Value> values, const Type& given,
                                                  const Type& stored);

/// \throws UsageError, which says that a marker was set after values that it concerns had changed.
[[noreturn]] void refuse_late_marker(const Marker& marker, std::string_view change);

}  // namespace cistern::precision

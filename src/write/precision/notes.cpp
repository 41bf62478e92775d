#include "write/precision/notes.hpp"

#include "hdf5/attribute.hpp"

namespace cistern::precision {
namespace {

constexpr const char* tolerance_attribute = "cisternTolerance";
/// netCDF's name for it.
constexpr const char* bits_attribute = "_QuantizeBitRoundNumberOfSignificantBits";

}  // namespace

Notes make_notes(const Type& given, const Type& stored, const Precision& precision) {
    Notes record;
    if (given != stored) {
        record.emplace(given_type_attribute, to_value(given.name()));
    }
    if (precision.tolerance) {
        record.emplace(tolerance_attribute, to_value(*precision.tolerance));
    }
    if (precision.significant_bits) {
        record.emplace(bits_attribute, to_value(std::int32_t{*precision.significant_bits}));
    }
    return record;
}

Precision recorded_precision(hid_t dataset) {
    Precision precision;
    if (const auto tolerance = h5::read_real(dataset, tolerance_attribute); tolerance >= 0) {
        precision.tolerance = tolerance;
    }
    if (const double bits = h5::read_real(dataset, bits_attribute).value_or(0);
        bits >= 1 && bits <= std::numeric_limits<double>::digits) {
        precision.significant_bits = static_cast<int>(bits);
    }
    return precision;
}

}  // namespace cistern::precision

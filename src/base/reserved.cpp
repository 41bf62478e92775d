#include "base/reserved.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <array>

namespace cistern {
namespace {

/// `cistern` and a capital. Those that describe rounding are listed among a dataset's attributes,
/// so a program may copy them along with its values.
bool is_own_attribute(std::string_view name) {
    constexpr std::string_view prefix = "cistern";
    return name.size() > prefix.size() && name.starts_with(prefix) && name[prefix.size()] >= 'A' &&
           name[prefix.size()] <= 'Z' && name != "cisternTolerance" && name != "cisternGivenType";
}

bool says_dimension_scale(const Value& value) {
    const std::string_view text(reinterpret_cast<const char*>(value.bytes.data()),
                                value.bytes.size());
    return value.type.kind() == Type::Kind::string && text.starts_with("DIMENSION_SCALE");
}

bool is_one_integer(const Value& value) {
    const Type::Kind kind = value.type.kind();
    return value.shape.elements() == 1 &&
           (kind == Type::Kind::signed_integer || kind == Type::Kind::unsigned_integer);
}

/// Empty if the attribute is free for any use.
std::string_view reserved_for(std::string_view name, const Value* value) {
    static constexpr auto of_scales =
        std::to_array<std::string_view>({"DIMENSION_LIST", "DIMENSION_LABELS", "REFERENCE_LIST"});
    static constexpr auto of_netcdf = std::to_array<std::string_view>(
        {"_Netcdf4Coordinates", "_Netcdf4Dimid", "_NCProperties", "_nc3_strict"});
    if (is_own_attribute(name)) {
        return "Cistern, as are all that start with \"cistern\" and a capital";
    }
    if (std::ranges::count(of_scales, name) > 0 ||
        (name == "CLASS" && value != nullptr && says_dimension_scale(*value))) {
        return "HDF5's dimension scales, which the option `dimensions` writes";
    }
    if (name.starts_with("_Quantize") && value != nullptr && !is_one_integer(*value)) {
        return "netCDF, which expects one integer there";
    }
    return std::ranges::count(of_netcdf, name) > 0 ? "netCDF" : "";
}

}  // namespace

bool is_reserved_attribute(std::string_view name, const Value* value) {
    return !reserved_for(name, value).empty();
}

void refuse_reserved_attribute(std::string_view name, const Value* value) {
    if (const std::string_view owner = reserved_for(name, value); !owner.empty()) {
        throw UsageError(concat("the name ", quote(name), " is reserved for ", owner));
    }
}

}  // namespace cistern

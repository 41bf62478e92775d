#include "write/config/number_values.hpp"

#include "base/message.hpp"
#include "base/type_node.hpp"
#include "write/config/text.hpp"

#include <cistern/error.hpp>

#include <cmath>

namespace cistern::config {
namespace {

bool is_tolerance(double tolerance) { return std::isfinite(tolerance) && tolerance >= 0; }

template <class Integer>
bool is_bit_count(Integer bits) {
    return bits >= 1 && bits < std::numeric_limits<double>::digits;
}

}  // namespace

std::string TypeNames::describe() {
    return R"(the name of a type of number, such as "float32", "int16" or "complex64")";
}

std::optional<Type> TypeNames::read(const Node& node) {
    std::vector<Type> types{type_of<std::complex<float>>(), type_of<std::complex<double>>()};
    for (const std::size_t bytes : {1U, 2U, 4U, 8U}) {
        types.push_back(Type::integer(bytes, true));
        types.push_back(Type::integer(bytes, false));
        if (bytes > 1) {
            types.push_back(Type::floating_point(bytes));
        }
    }
    const std::string name = fold(node.text);
    if (name == "float" || name == "double") {
        return name == "float" ? type_of<float>() : type_of<double>();
    }
    const auto type = std::ranges::find(types, name, &Type::name);
    return type == types.end() ? std::nullopt : std::optional(*type);
}

void TypeNames::check(std::string_view key, const Type& type) {
    if (!is_writable(type)) {
        throw UsageError(concat(key, ": expected a type that can be written, received ", type));
    }
}

std::optional<double> Tolerances::read(const Node& node) {
    const std::optional<double> tolerance = to_real(node.text);
    return tolerance && is_tolerance(*tolerance) ? tolerance : std::nullopt;
}

void Tolerances::check(std::string_view key, double tolerance) {
    if (!is_tolerance(tolerance)) {
        throw UsageError(concat(key, ": expected ", describe(), ", received ", tolerance));
    }
}

std::optional<int> BitCounts::read(const Node& node) {
    const std::uint64_t bits = node.count.value_or(0);
    return is_bit_count(bits) ? std::optional(static_cast<int>(bits)) : std::nullopt;
}

void BitCounts::check(std::string_view key, int bits) {
    if (!is_bit_count(bits)) {
        throw UsageError(concat(key, ": expected ", describe(), ", received ", bits));
    }
}

std::optional<FillValue> FillValues::read(const Node& node) {
    // The largest integers are common fill values, and a double would round them.
    const std::string_view text = trim(node.text);
    const std::optional<double> real = to_real(text);
    const std::optional<std::uint64_t> count = to_count(text.substr(text.starts_with('-') ? 1 : 0));
    if (!real || !count || *count < std::uint64_t{1} << std::numeric_limits<double>::digits) {
        return real;
    }
    if (*real > 0) {
        return *count;
    }
    return std::in_range<std::int64_t>(*count - 1)
               ? FillValue(-static_cast<std::int64_t>(*count - 1) - 1)
               : FillValue(*real);
}

void FillValues::check(std::string_view key, const FillValue& fill) {
    const Value& value = fill.value;
    TypeNames::check(key, value.type);
    value.shape.validate("the fill value");
    if (value.bytes.empty() || value.bytes.size() != value.shape.elements() * value.type.size()) {
        throw UsageError(concat(key, ": expected the bytes of one element, received ",
                                value.bytes.size(), " for ", value.shape, " of ", value.type));
    }
}

}  // namespace cistern::config

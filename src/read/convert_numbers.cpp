#include "base/message.hpp"
#include "read/convert.hpp"

#include <cistern/error.hpp>

#include <cmath>
#include <cstring>
#include <iomanip>
#include <limits>

namespace cistern::reader {
namespace {

template <class... Types>
struct List {};

using Numbers = List<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                     std::uint16_t, std::uint32_t, std::uint64_t, float, double, long double>;

/// Whether `value` keeps its meaning as a `To`. A floating-point type may round it.
template <class To, class From>
bool holds(From value) noexcept {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::same_as<To, bool>) {
        return value == 0 || value == 1;
    } else if constexpr (std::integral<To> && std::integral<From>) {
        return std::in_range<To>(value);
    } else if constexpr (std::integral<To>) {
        // Both bounds are zero or powers of two, and so exact in any floating-point type.
        constexpr To half = Limits::max() / 2 + 1;
        return value >= static_cast<From>(Limits::min()) && value < 2 * static_cast<From>(half) &&
               static_cast<From>(static_cast<To>(value)) == value;
    } else if constexpr (std::floating_point<From> && sizeof(To) < sizeof(From)) {
        return !std::isinf(static_cast<To>(value)) || std::isinf(value);
    } else {
        return true;
    }
}

[[noreturn]] void refuse(long double value, int digits, const Type& type) {
    throw MismatchError(
        concat("the value ", std::setprecision(digits), value, " does not fit ", type.name()));
}

template <class From, class To>
void convert(const Row& given) {
    using Limits = std::numeric_limits<From>;
    const Row row = given;  // The stores below might alias the original.
    for (std::size_t i = 0; i < row.count; ++i) {
        From value;
        std::memcpy(&value, row.from + i * row.from_stride_bytes, sizeof value);
        if (!holds<To>(value)) {
            refuse(value, std::max(Limits::max_digits10, Limits::digits10 + 1), type_of<To>());
        }
        const auto result = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse)
        std::memcpy(row.to + i * row.to_stride_bytes, &result, sizeof result);
    }
}

using Function = void (*)(const Row&);

template <class From, class... Tos>
Function find_to(const Type& to, List<Tos...> /*candidates*/) {
    Function found = nullptr;
    ((found = to == type_of<Tos>() ? convert<From, Tos> : found), ...);
    return to == type_of<bool>() ? convert<From, bool> : found;
}

template <class... Froms>
Function find(const Type& from, const Type& to, List<Froms...> candidates) {
    Function found = nullptr;
    ((found = from == type_of<Froms>() ? find_to<Froms>(to, candidates) : found), ...);
    return found;
}

}  // namespace

Converter number_converter(const Type& from, const Type& to) {
    const Function found = find(from, to, Numbers{});
    if (found == nullptr) {
        throw MismatchError(concat(from, " does not convert to ", to));
    }
    return found;
}

}  // namespace cistern::reader

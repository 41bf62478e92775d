#include "base/cast.hpp"

#include "base/message.hpp"
#include "base/numbers.hpp"
#include "base/rounding.hpp"

#include <cistern/error.hpp>

#include <charconv>
#include <cstring>

namespace cistern {
namespace {

using Kind = Type::Kind;

bool is_floating(const Type& type) { return type.kind() == Kind::floating_point; }

[[noreturn]] void refuse(const Type& from, const std::byte* value, const Type& to) {
    throw UsageError(concat("the value ", number_text(from, value), " does not fit ", to));
}

/// From integers to floating-point numbers that hold them exactly.
Cast exact_cast(const Type& from, const Type& to) {
    const Type& widest = type_of<long double>();
    return [cast = make_rounding_cast(from, to), widen_given = make_rounding_cast(from, widest),
            widen_stored = make_rounding_cast(to, widest), from,
            to](const std::byte* in, std::byte* out, std::size_t count) {
        std::vector<long double> given(count);
        std::vector<long double> stored(count);
        cast(in, out, count);
        widen_given(in, reinterpret_cast<std::byte*>(given.data()), count);
        widen_stored(out, reinterpret_cast<std::byte*>(stored.data()), count);
        if (const auto first = std::ranges::mismatch(given, stored).in1; first != given.end()) {
            refuse(from, in + static_cast<std::size_t>(first - given.begin()) * from.size(), to);
        }
    };
}

}  // namespace

bool is_number(const Type& type) noexcept {
    return is_floating(type) || type.kind() == Kind::signed_integer ||
           type.kind() == Kind::unsigned_integer;
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): callers keep the type alive.
const Type& part_of(const Type& type) {
    return type.kind() == Kind::array || type.kind() == Kind::complex ? part_of(type.element())
                                                                      : type;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

bool is_convertible(const Type& from, const Type& to) {
    if (from.kind() == Kind::array || from.kind() == Kind::complex) {
        return from.kind() == to.kind() && from.shape() == to.shape() &&
               is_convertible(from.element(), to.element());
    }
    return is_number(from) && is_number(to);
}

Cast make_rounding_cast(const Type& from, const Type& to) {
    if (from == to) {
        return [size = from.size()](const std::byte* in, std::byte* out, std::size_t count) {
            std::memcpy(out, in, count * size);
        };
    }
    return [convert = number_converter(from, to), from, to,
            is_to_float = from == type_of<double>() && to == type_of<float>()](
               const std::byte* in, std::byte* out, std::size_t count) {
        if (is_to_float && precision::narrow_to_float(in, out, count)) {
            return;
        }
        try {
            convert({in, from.size(), out, to.size(), count});
        } catch (const MismatchError& error) {
            throw UsageError(error.what());
        }
    };
}

Cast make_cast(const Type& from, const Type& to) {
    const bool may_round_integers =
        !is_floating(from) && is_floating(to) && to.size() <= from.size();
    return may_round_integers ? exact_cast(from, to) : make_rounding_cast(from, to);
}

long double long_double_at(const Type& type, const std::byte* bytes) {
    long double number = 0;
    make_rounding_cast(type, type_of<long double>())(bytes, reinterpret_cast<std::byte*>(&number),
                                                     1);
    return number;
}

std::vector<std::byte> bytes_of(const Type& type, long double number) {
    std::vector<std::byte> bytes(type.size());
    make_rounding_cast(type_of<long double>(), type)(reinterpret_cast<const std::byte*>(&number),
                                                     bytes.data(), 1);
    return bytes;
}

std::string number_text(const Type& type, const std::byte* bytes) {
    std::array<char, 64> text{};
    const auto print = [&](auto number, auto... format) {
        return std::string(text.data(),
                           std::to_chars(text.begin(), text.end(), number, format...).ptr);
    };
    const long double number = long_double_at(type, bytes);
    if (!is_floating(type)) {
        return print(number, std::chars_format::fixed);
    }
    if (type.size() <= sizeof(float)) {
        return print(static_cast<float>(number));
    }
    return type.size() == sizeof(double) ? print(static_cast<double>(number)) : print(number);
}

std::string to_text(const Value& value) {
    return is_number(value.type) && value.shape.empty()
               ? number_text(value.type, value.bytes.data())
               : "a value";
}

}  // namespace cistern

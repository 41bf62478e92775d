#include "base/numbers.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/type_node.hpp"

#include <cistern/error.hpp>

#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <limits>

namespace cistern {
namespace {

/// IEEE half precision: a sign, 5 bits of exponent, and 10 of mantissa.
class Half {
public:
    static constexpr double least_overflow = 65520;

    Half() = default;

    /// Rounds to nearest. A mantissa that rounds up carries into the exponent, as it should.
    explicit Half(double value) noexcept {
        constexpr unsigned dropped = 52 - mantissa_bits;
        constexpr std::uint64_t rebias = std::uint64_t{1023 - 15} << 52U;
        constexpr std::uint64_t below_half = (std::uint64_t{1} << (dropped - 1)) - 1;
        const double size = std::abs(value);
        const auto bits = std::bit_cast<std::uint64_t>(size);
        std::uint64_t magnitude = std::isnan(value) ? quiet_nan : infinity;
        if (size < 0x1p-14) {
            // From 2^28 on, doubles are as far apart as subnormal halves. So adding it rounds.
            magnitude = std::bit_cast<std::uint64_t>(size + 0x1p28);
        } else if (size < least_overflow) {
            magnitude = (bits - rebias + below_half + (bits >> dropped & 1U)) >> dropped;
        }
        bits_ = static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? sign : 0));
    }

    /// A `float` has 13 more bits of mantissa, and its exponent's bias is greater by 112.
    [[nodiscard]] float value() const noexcept {
        const std::uint32_t magnitude = bits_ & ~sign;
        const std::uint32_t rebias = magnitude >= infinity ? 2 * 112 : 112;
        const float size = magnitude < 1U << mantissa_bits
                               ? static_cast<float>(magnitude) * 0x1p-24F
                               : std::bit_cast<float>((magnitude << 13U) + (rebias << 23U));
        return bits_ >= sign ? -size : size;
    }

private:
    static constexpr unsigned sign = 0x8000;
    static constexpr unsigned infinity = 0x7c00;
    static constexpr unsigned quiet_nan = 0x7e00;
    static constexpr int mantissa_bits = 10;

    std::uint16_t bits_;
};

template <class Number>
Type descriptor_of() {
    if constexpr (std::same_as<Number, Half>) {
        return Type::floating_point(2);
    } else {
        return type_of<Number>();
    }
}

/// Returns `work(Number())` for the C++ type that `type` describes; if there is none, nothing.
template <class Work>
Converter with_number(const Type& type, const Work& work) {
    Converter result;
    const auto try_each = [&]<class... Numbers>(Numbers... numbers) {
        (void)((type == descriptor_of<Numbers>() && (result = work(numbers))) || ...);
    };
    try_each(double{}, float{}, std::int64_t{}, std::uint64_t{}, std::int32_t{}, std::uint32_t{},
             std::int16_t{}, std::uint16_t{}, std::int8_t{}, std::uint8_t{}, 0.0L, Half{});
    return result;
}

template <class Number>
auto load_number(const std::byte* bytes) noexcept {
    Number number;
    std::memcpy(static_cast<void*>(&number), bytes, sizeof number);
    if constexpr (std::same_as<Number, Half>) {
        return number.value();
    } else {
        return number;
    }
}

template <class To, class From>
void store_number(From value, std::byte* bytes) noexcept {
    if constexpr (std::same_as<To, Half>) {
        const Half result(static_cast<double>(value));
        std::memcpy(bytes, &result, sizeof result);
    } else {
        const auto result = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse)
        // x87's numbers have 10 bytes, and the rest of `result` is undefined.
        constexpr bool is_x87 =
            std::same_as<To, long double> && std::numeric_limits<To>::digits == 64;
        constexpr std::size_t used = is_x87 ? 10 : sizeof result;
        std::memcpy(bytes, &result, used);
        std::fill(bytes + used, bytes + sizeof result, std::byte{0});
    }
}

/// Whether `value` keeps its meaning as a `To`. A floating-point type may round it.
template <class To, class From>
bool holds(From value) noexcept {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::same_as<To, Half>) {
        return !std::isfinite(value) || std::abs(static_cast<double>(value)) < Half::least_overflow;
    } else if constexpr (std::same_as<To, bool>) {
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

[[noreturn]] void refuse_number(long double value, int digits, const Type& type) {
    throw MismatchError(
        concat("the value ", std::setprecision(digits), value, " does not fit ", type.name()));
}

template <class From, class To>
void convert_numbers(const Row& given) {
    const Row row = given;  // The stores below might alias the original.
    for (std::size_t i = 0; i < row.count; ++i) {
        const std::byte* const from = row.from + i * row.from_stride_bytes;
        std::byte* const to = row.to + i * row.to_stride_bytes;
        if constexpr (std::same_as<From, To>) {
            std::memcpy(to, from, sizeof(To));
        } else if (const auto value = load_number<From>(from); holds<To>(value)) {
            store_number<To>(value, to);
        } else {
            using Limits = std::numeric_limits<decltype(value)>;
            refuse_number(value, std::max(Limits::max_digits10, Limits::digits10 + 1),
                          descriptor_of<To>());
        }
    }
}

template <class To>
void clip_numbers(const Row& row) {
    using Limits = std::numeric_limits<To>;
    for (std::size_t i = 0; i < row.count; ++i) {
        long double value = load_number<long double>(row.from + i * row.from_stride_bytes);
        if constexpr (std::integral<To>) {
            value = std::isnan(value)
                        ? 0
                        : std::clamp<long double>(value, Limits::min(), Limits::max());
        }
        store_number<To>(value, row.to + i * row.to_stride_bytes);
    }
}

/// One number of a foreign format.
class Bits {
public:
    Bits(const NumberFormat& format, const std::byte* bytes) noexcept
        : format_(format), bytes_(bytes) {}

    [[nodiscard]] std::uint64_t integer() const noexcept {
        const std::uint64_t value = field(format_.bit_offset, format_.precision);
        const std::uint64_t sign =
            format_.is_signed ? std::uint64_t{1} << (format_.precision - 1) : 0;
        return (value ^ sign) - sign;
    }

    [[nodiscard]] long double real() const noexcept {
        const FloatFormat& real = *format_.floating;
        const std::uint64_t exponent = field(real.exponent_position, real.exponent_bits);
        const int fraction_bits = real.mantissa_bits - (real.has_implied_one ? 0 : 1);
        long double size = 0;
        if (exponent + 1 == std::uint64_t{1} << real.exponent_bits) {
            size = mantissa(0, fraction_bits) == 0 ? HUGE_VALL : std::nanl("");
        } else {
            const std::int64_t power =
                std::max<std::int64_t>(static_cast<std::int64_t>(exponent), 1) -
                real.exponent_bias - fraction_bits;
            size = std::ldexp(mantissa(real.has_implied_one && exponent > 0, real.mantissa_bits),
                              static_cast<int>(std::clamp<std::int64_t>(power, -99999, 99999)));
        }
        return field(real.sign_position, 1) != 0 ? -size : size;
    }

private:
    /// `leading`, followed by the lowest `count` bits of the mantissa.
    [[nodiscard]] long double mantissa(long double leading, int count) const noexcept {
        while (count > 0) {
            const int taken = std::min(count, 63);
            count -= taken;
            const auto position =
                format_.floating->mantissa_position + static_cast<std::size_t>(count);
            leading = leading * static_cast<long double>(std::uint64_t{1} << taken) +
                      static_cast<long double>(field(position, static_cast<std::size_t>(taken)));
        }
        return leading;
    }

    [[nodiscard]] std::uint64_t field(std::size_t first, std::size_t count) const noexcept {
        std::uint64_t value = 0;
        for (std::size_t done = 0; done < count; done += 8 - (first + done) % 8) {
            value |= byte((first + done) / 8) >> (first + done) % 8 << done;
        }
        return count < 64 ? value & ((std::uint64_t{1} << count) - 1) : value;
    }

    /// The least significant one is the first. VAX has big-endian pairs of little-endian bytes.
    [[nodiscard]] std::uint64_t byte(std::size_t index) const noexcept {
        if (format_.order != ByteOrder::little_endian) {
            index = (format_.bytes - 1 - index) ^ (format_.order == ByteOrder::vax ? 1U : 0U);
        }
        return std::to_integer<std::uint64_t>(bytes_[index]);
    }

    const NumberFormat& format_;
    const std::byte* bytes_;
};

bool makes_sense(const NumberFormat& format) {
    const auto is_within = [](std::size_t bits, std::size_t most) {
        return bits > 0 && bits <= most;
    };
    return (format.order != ByteOrder::vax || format.bytes % 2 == 0) &&
           (format.floating ? is_within(format.floating->exponent_bits, 32)
                            : is_within(format.precision, 64));
}

}  // namespace

Converter number_converter(const Type& from, const Type& to) {
    if (!is_native(to)) {
        return chain(number_converter(from, native_of(to)), native_of(to).size(),
                     [to](const Row& row) { from_native(to, row); });
    }
    Converter found = with_number(from, [&]<class From>(From) {
        const auto to_number = []<class To>(To) { return Converter(convert_numbers<From, To>); };
        return to == type_of<bool>() ? to_number(bool{}) : with_number(to, to_number);
    });
    if (!found) {
        throw MismatchError(concat(from, " does not convert to ", to));
    }
    return found;
}

Converter number_converter(const NumberFormat& from, const Type& to) {
    if (!makes_sense(from)) {
        throw UnsupportedError("Cistern does not read numbers of this format");
    }
    const Type widest = from.floating ? type_of<long double>() : Type::integer(8, from.is_signed);
    const auto widen = [from](const Row& row) {
        for (std::size_t i = 0; i < row.count; ++i) {
            const Bits bits(from, row.from + i * row.from_stride_bytes);
            std::byte* const place = row.to + i * row.to_stride_bytes;
            if (from.floating) {
                store_number<long double>(bits.real(), place);
            } else {
                store_number<std::uint64_t>(bits.integer(), place);
            }
        }
    };
    return chain(widen, widest.size(), number_converter(widest, to));
}

Converter clipping_converter(const Type& to) {
    return with_number(to, []<class To>(To) { return Converter(clip_numbers<To>); });
}

Converter chain(Converter first, std::size_t middle_bytes, Converter second) {
    return [first = std::move(first), middle_bytes, second = std::move(second)](const Row& row) {
        std::array<std::byte, 8 * KiB> middle;  // It stays in the cache.
        const std::size_t batch = sizeof middle / middle_bytes;
        for (std::size_t done = 0; done < row.count; done += batch) {
            const std::size_t count = std::min(batch, row.count - done);
            first({row.from + done * row.from_stride_bytes, row.from_stride_bytes, middle.data(),
                   middle_bytes, count});
            second({middle.data(), middle_bytes, row.to + done * row.to_stride_bytes,
                    row.to_stride_bytes, count});
        }
    };
}

}  // namespace cistern

#include "write/precision/conversion.hpp"

#include "base/layout/buffer.hpp"
#include "base/message.hpp"

#include <cistern/error.hpp>

#include <cfenv>
#include <cmath>
#include <cstring>

namespace cistern::precision {
namespace {

using layout::View;

/// The program may have turned on traps, another rounding mode, or flushing to zero.
class DefaultArithmetic {
public:
    DefaultArithmetic() noexcept {
        std::fegetenv(&before_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
    ~DefaultArithmetic() { std::fesetenv(&before_); }

private:
    std::fenv_t before_{};
};

// Both kinds of rounding give numbers that the `narrower` of the two types holds exactly, so that
// no value is rounded twice. The others are left to the cast, which rounds them to nearest.

std::optional<Rounding> to_tolerance(double tolerance, const Type& given, const Type& narrower) {
    if (tolerance == 0) {
        return std::nullopt;
    }
    // The largest power of two whose half is within the tolerance, unless that could overflow.
    const int exponent =
        std::min({std::ilogb(tolerance) + 1, highest_exponent(given) - mantissa_bits(given) - 1,
                  highest_exponent(narrower) - mantissa_bits(narrower)});
    if (exponent <= 1 - highest_exponent(narrower) - mantissa_bits(narrower)) {
        return std::nullopt;
    }
    return Rounding{.step = std::ldexp(1.0, exponent),
                    .below = std::ldexp(1.0, exponent + mantissa_bits(narrower))};
}

/// Subnormal numbers have too few bits to spare, and the very largest would round to infinity.
std::optional<Rounding> to_bits(int bits, const Type& narrower) {
    if (bits >= mantissa_bits(narrower)) {
        return std::nullopt;
    }
    return Rounding{
        .significant_bits = bits,
        .least = std::ldexp(1.0, 1 - highest_exponent(narrower)),
        .below = std::ldexp(2 - std::ldexp(1.0, -bits - 1), highest_exponent(narrower))};
}

bool is_complex(const Type& type) {
    return type.kind() == Type::Kind::array ? is_complex(type.element())
                                            : type.kind() == Type::Kind::complex;
}

/// The number of `type` that follows `number` on the way to `limit`.
long double next_in(const Type& type, long double number, long double limit) {
    if (type.size() == sizeof(float)) {
        return std::nextafter(static_cast<float>(number), static_cast<float>(limit));
    }
    return type.size() == sizeof(double)
               ? std::nextafter(static_cast<double>(number), static_cast<double>(limit))
               : std::nextafter(number, limit);
}

template <class T>
T load(const std::byte* numbers, std::size_t index) {
    T value;
    std::memcpy(&value, numbers + index * sizeof value, sizeof value);
    return value;
}

}  // namespace

int mantissa_bits(const Type& type) {
    switch (type.size()) {
        case 2:
            return 10;
        case sizeof(float):
            return std::numeric_limits<float>::digits - 1;
        case sizeof(double):
            return std::numeric_limits<double>::digits - 1;
        default:
            return std::numeric_limits<long double>::digits - 1;
    }
}

int highest_exponent(const Type& type) {
    if (type.size() > sizeof(double)) {
        return std::numeric_limits<long double>::max_exponent - 1;
    }
    const int exponent_bits = 8 * static_cast<int>(type.size()) - 1 - mantissa_bits(type);
    return (1 << (exponent_bits - 1)) - 1;
}

std::shared_ptr<const Conversion> Conversion::make(const Type& given, const Form& form) {
    if (!is_convertible(given, form.type) ||
        (given == form.type && form.precision == Precision())) {
        return nullptr;
    }
    auto conversion = std::make_shared<const Conversion>(given, form);
    return conversion->rounding_ || conversion->cast_ ? conversion : nullptr;
}

Conversion::Conversion(const Type& given, const Form& form)
    : given_(given),
      form_(form),
      given_part_(part_of(given)),
      stored_part_(part_of(form_.type)),
      parts_(form_.type.size() / stored_part_.size()),
      padding_(padding_of(form_.type)),
      tolerance_(form.precision.tolerance) {
    const DefaultArithmetic arithmetic;
    if (tolerance_ && is_complex(given)) {
        *tolerance_ *= 0.7;  // Both parts may be off, which makes the error 1.414 times as large.
    }
    const bool narrows = stored_part_.size() < given_part_.size();
    if (given != form_.type) {
        cast_ = make_cast(given_part_, stored_part_);
        cast_back_ = tolerance_ && narrows ? make_cast(stored_part_, given_part_) : nullptr;
    }
    if (form.precision.may_round &&
        (given_part_ == type_of<float>() || given_part_ == type_of<double>())) {
        const Type& narrower = narrows ? stored_part_ : given_part_;
        if (tolerance_) {
            rounding_ = to_tolerance(*tolerance_, given_part_, narrower);
        } else if (const auto bits = form.precision.significant_bits) {
            rounding_ = to_bits(*bits, narrower);
        }
    }
    if ((rounding_ || cast_) && given_part_.kind() == Type::Kind::floating_point &&
        stored_part_.kind() == Type::Kind::floating_point) {
        guard_.emplace(form.markers, given_part_, stored_part_);
    }
    if (rounding_ && guard_) {
        rounding_->kept = guard_->surroundings();
    }
}

void Conversion::check(const std::byte* in, const View& view,
                       const std::optional<Type>& in_type) const {
    if (!cast_) {
        return;
    }
    Scratch converted;
    Scratch work;
    const DefaultArithmetic arithmetic;
    layout::for_each_native_piece(
        in_type.value_or(given_), in, view, [&](const Box& piece, const std::byte* given) {
            const std::size_t elements = piece.shape.elements();
            std::byte* const out = converted.get(elements * form_.type.size()).data();
            convert(given, out, elements, work);
            if (cast_back_ && given_part_.size() == sizeof(float)) {
                check_tolerance<float>(given, out, elements * parts_, work);
            } else if (cast_back_ && given_part_.size() == sizeof(double)) {
                check_tolerance<double>(given, out, elements * parts_, work);
            } else if (cast_back_) {
                check_tolerance<long double>(given, out, elements * parts_, work);
            }
        });
}

void Conversion::apply(const std::byte* in, const View& in_view, std::byte* out,
                       const View& out_view, const std::optional<Type>& in_type) const {
    Scratch converted;
    Scratch work;
    Extremes seen;
    const DefaultArithmetic arithmetic;
    layout::for_each_native_piece(
        in_type.value_or(given_), in, in_view, [&](const Box& piece, const std::byte* given) {
            const std::size_t elements = piece.shape.elements();
            if (guard_ && given_part_.size() >= sizeof(float)) {
                seen.add(given_part_, given, elements * parts_);
            }
            const View to = out_view.part(piece);
            if (to.is_dense()) {
                convert(given, out + to.start_bytes, elements, work);
            } else {
                std::byte* const packed = converted.get(elements * form_.type.size()).data();
                convert(given, packed, elements, work);
                layout::copy(packed, View::dense(piece.shape, form_.type.size()), out, to);
            }
        });
    const std::scoped_lock lock(seen_mutex_);
    for (const long double number : seen.known()) {
        seen_.add(number);
    }
}

// A conversion keeps the order of numbers. So if it has turned any data into a marker, it does so
// with the nearest data on either side: one of the extremes, or at worst the marker's neighbour.
void Conversion::check_late(std::span<const Value> markers) const {
    if (!guard_ || std::ranges::equal(markers, form_.markers)) {
        return;
    }
    const DefaultArithmetic arithmetic;
    const MarkerGuard late(markers, given_part_, stored_part_);
    const std::scoped_lock lock(seen_mutex_);
    for (const Marker& marker : late.markers()) {
        std::vector<long double> numbers = seen_.known();
        for (const long double given : marker.given) {
            const std::array around{next_in(given_part_, given, -HUGE_VALL), given,
                                    next_in(given_part_, given, HUGE_VALL)};
            std::ranges::copy_if(around, std::back_inserter(numbers),
                                 [&](long double number) { return seen_.may_hide(number); });
        }
        for (const long double number : numbers) {
            const bool is_data = std::ranges::none_of(
                late.markers(), [&](const Marker& any) { return any.marks(number); });
            if (converted(number) == marker.stored ? is_data : marker.marks(number)) {
                refuse_late_marker(marker, "rounded");
            }
        }
    }
}

void Conversion::check_unchanged(std::span<const Value> markers) const {
    const DefaultArithmetic arithmetic;
    const MarkerGuard late(markers, given_part_, stored_part_);
    for (const Marker& marker : late.markers()) {
        if (converted(marker.stored) != marker.stored) {
            refuse_late_marker(marker, "rounded by an earlier commit");
        }
    }
}

long double Conversion::converted(long double number) const {
    std::vector<std::byte> stored(stored_part_.size());
    Scratch work;
    convert_parts(bytes_of(given_part_, number).data(), stored.data(), 1, work);
    return long_double_at(stored_part_, stored.data());
}

void Conversion::convert(const std::byte* in, std::byte* out, std::size_t elements,
                         Scratch& work) const {
    convert_parts(in, out, elements * parts_, work);
    clear_padding(padding_, form_.type.size(), out, elements);
}

void Conversion::convert_parts(const std::byte* in, std::byte* out, std::size_t count,
                               Scratch& work) const {
    if (rounding_) {
        std::byte* const rounded = cast_ ? work.get(count * given_part_.size()).data() : out;
        const auto round_all = given_part_.size() == sizeof(float) ? round<float> : round<double>;
        round_all(*rounding_, in, rounded, count);
        in = rounded;
    }
    if (cast_) {
        cast_(in, out, count);
    }
    if (cast_ && guard_) {
        guard_->mend(in, out, count);
    }
}

template <class Given>
void Conversion::check_tolerance(const std::byte* in, const std::byte* out, std::size_t count,
                                 Scratch& work) const {
    std::byte* const back = work.get(count * sizeof(Given)).data();
    cast_back_(out, back, count);
    const double tolerance = tolerance_.value_or(0);
    for (std::size_t index = 0; index < count; ++index) {
        // For NaN and the infinities the difference is NaN, which passes.
        const auto stored = load<Given>(back, index);
        if (std::abs(stored - load<Given>(in, index)) > tolerance &&
            !(guard_ && guard_->is_stored_marker(stored))) {
            throw UsageError(concat("the value ",
                                    number_text(given_part_, in + index * sizeof(Given)),
                                    " does not fit ", stored_part_, " within the tolerance"));
        }
    }
}

}  // namespace cistern::precision

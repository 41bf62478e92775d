/// \file
/// From the elements that a program gives to those that are stored: rounded, and of another type.
#pragma once

#include "base/cast.hpp"
#include "base/layout/view.hpp"
#include "base/scratch.hpp"
#include "base/type_node.hpp"
#include "write/precision/extremes.hpp"
#include "write/precision/form.hpp"
#include "write/precision/marker_guard.hpp"

#include <mutex>

namespace cistern::precision {

/// The bits after the leading one. \pre `type` is a floating-point number.
[[nodiscard]] int mantissa_bits(const Type& type);

/// The exponent of its largest numbers. That of the smallest normal ones is 1 minus this.
[[nodiscard]] int highest_exponent(const Type& type);

/// Missing values stay missing, and no data becomes missing. Threads may share one.
class Conversion {
public:
    /// Null if elements of `given` are stored as they are.
    /// \pre The types are equal, or `is_convertible`.
    [[nodiscard]] static std::shared_ptr<const Conversion> make(const Type& given,
                                                                const Form& form);
    Conversion(const Type& given, const Form& form);

    [[nodiscard]] const Type& given_type() const noexcept { return given_; }
    [[nodiscard]] const Type& stored_type() const noexcept { return form_.type; }
    [[nodiscard]] const Form& form() const noexcept { return form_; }

    /// Converts the elements only to see whether all of them fit, if there is any doubt. Their
    /// type is the given one, or an `in_type` whose native form that is.
    /// \throws UsageError for a value that the stored type cannot hold, or not within the
    /// tolerance.
    void check(const std::byte* in, const layout::View& view,
               const std::optional<Type>& in_type = {}) const;

    /// Converts between two views of one shape. \pre The elements have passed `check`.
    void apply(const std::byte* in, const layout::View& in_view, std::byte* out,
               const layout::View& out_view, const std::optional<Type>& in_type = {}) const;

    /// For `markers` that have become known since. \throws UsageError unless the extremes of what
    /// has been converted show that missing values and data have stayed apart.
    void check_late(std::span<const Value> markers) const;

    /// For `markers` of values that were converted like this by an earlier commit, and of which
    /// nothing else is known. \throws UsageError for one that this conversion changes.
    void check_unchanged(std::span<const Value> markers) const;

private:
    void convert(const std::byte* in, std::byte* out, std::size_t elements, Scratch& work) const;
    void convert_parts(const std::byte* in, std::byte* out, std::size_t count, Scratch& work) const;
    [[nodiscard]] long double converted(long double number) const;
    template <class Given>
    void check_tolerance(const std::byte* in, const std::byte* out, std::size_t count,
                         Scratch& work) const;

    Type given_;
    Form form_;
    Type given_part_;  ///< What is converted: a number, or each one of a complex number or array.
    Type stored_part_;
    std::size_t parts_;  ///< In one element.
    std::vector<ByteRange> padding_;
    std::optional<double> tolerance_;   ///< Of each part.
    std::optional<MarkerGuard> guard_;  ///< Unless it is exact, as for integers.
    std::optional<Rounding> rounding_;
    Cast cast_;       ///< Empty if the types are equal.
    Cast cast_back_;  ///< Set if the cast may break the tolerance.
    mutable std::mutex seen_mutex_;
    mutable Extremes seen_;  ///< Of the given numbers that `apply` has converted.
};

}  // namespace cistern::precision

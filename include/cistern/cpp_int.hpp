/// \file
/// Boost's `cpp_int`, and its fixed widths such as `uint256_t`, for `write_bigint`, `read_bigint`
/// and ragged arrays.
#pragma once

#include <cistern/bigint.hpp>

#include <boost/multiprecision/cpp_int.hpp>

#include <bit>
#include <iterator>
#include <limits>

namespace cistern {

template <class T>
    requires boost::multiprecision::is_number<T>::value &&
             requires(const T& value, std::uint64_t* limbs) { export_bits(value, limbs, 64); }
struct LimbsOf<T> {
    static void split(const T& value, Limbs& limbs) {
        limbs.magnitude.clear();
        export_bits(value, std::back_inserter(limbs.magnitude), 64, false);
        limbs.negative = value.sign() < 0;
    }

    static bool join(const Limbs& limbs, T& value) {
        if (limbs.magnitude.empty()) {
            value = 0U;
            return true;
        }
        if (!fits(limbs)) {
            return false;
        }
        import_bits(value, limbs.magnitude.rbegin(), limbs.magnitude.rend(), 64);
        if constexpr (Limits::is_signed) {
            if (limbs.negative) {
                value = -value;
            }
        }
        return true;
    }

private:
    using Limits = std::numeric_limits<T>;

    static bool fits(const Limbs& limbs) {
        const std::size_t bits = 64 * limbs.magnitude.size() -
                                 static_cast<std::size_t>(std::countl_zero(limbs.magnitude.back()));
        return (Limits::is_signed || !limbs.negative) &&
               (!Limits::is_bounded || std::cmp_less_equal(bits, Limits::digits));
    }
};

}  // namespace cistern

/// \file
/// GMP's `mpz_class` for `write_bigint`, `read_bigint` and ragged arrays. The program links GMP.
#pragma once

#include <cistern/bigint.hpp>

#include <gmpxx.h>

namespace cistern {

template <>
struct LimbsOf<mpz_class> {
    static void split(const mpz_class& value, Limbs& limbs) {
        std::size_t count = (mpz_sizeinbase(value.get_mpz_t(), 2) + 63) / 64;
        limbs.magnitude.resize(count);
        mpz_export(limbs.magnitude.data(), &count, lowest_first, sizeof(std::uint64_t),
                   native_order, 0, value.get_mpz_t());
        limbs.magnitude.resize(count);
        limbs.negative = sgn(value) < 0;
    }

    static bool join(const Limbs& limbs, mpz_class& value) {
        mpz_import(value.get_mpz_t(), limbs.magnitude.size(), lowest_first, sizeof(std::uint64_t),
                   native_order, 0, limbs.magnitude.data());
        if (limbs.negative) {
            value = -value;
        }
        return true;
    }

private:
    static constexpr int lowest_first = -1;
    static constexpr int native_order = 0;
};

}  // namespace cistern
